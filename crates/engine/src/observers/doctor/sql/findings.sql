-- A page of $2 findings after position $1. With $3, only those of these dead-letter queues, and the
-- checks that could not run at all.
SELECT position, finding AS "finding: Json<Finding>"
FROM findings
WHERE position > $1
    AND (
        $3::text[] IS NULL OR finding ->> 'dead_letter_queue' = ANY($3) OR finding ->> 'queue' = '*'
    )
ORDER BY position
LIMIT $2
