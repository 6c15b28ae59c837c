-- Whether any copy in queue $1 came from outside these ARNs ($2), and whether any has no source.
SELECT
    bool_or(a.source_arn <> ALL($2)) IS TRUE AS "foreign!",
    bool_or(a.source_arn IS NULL) IS TRUE AS "sourceless!"
FROM copies c
JOIN arrivals a ON a.id = c.arrival_id
WHERE c.queue_id = $1 AND c.state <> 'vanished'
