SELECT position, finding AS "finding: Json<Finding>" FROM findings
WHERE position > $1 AND ($3::text[] IS NULL OR finding ->> 'dead_letter_queue' = ANY($3) OR finding ->> 'queue' = '*')
ORDER BY position LIMIT $2
