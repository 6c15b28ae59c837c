-- A page of $2 findings after position $1.
--
-- $3: only those of these pairs, and the checks that could not run at all. A pair is given by its
-- ARN, and by its dead-letter queue's name for a finding that has no ARN.
-- $4: only those of the pair with this ARN, or if it is empty, of no pair.
SELECT position, finding AS "finding: Json<Finding>"
FROM findings
WHERE position > $1
    AND (
        $3::text[] IS NULL
        OR coalesce(finding ->> 'pair', finding ->> 'dead_letter_queue') = ANY($3)
        OR finding ->> 'queue' = '*'
    )
    AND ($4::text IS NULL OR coalesce(finding ->> 'pair', '') = $4)
ORDER BY position
LIMIT $2
