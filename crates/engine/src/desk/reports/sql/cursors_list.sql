-- How far each configured pair of a queue ($1) and a log group ($2) has been read.
SELECT
    q.name, c.log_group, max(problem) AS problem,
    bool_or(is_past AND due_at IS NOT NULL) AS "reading_past!",
    to_timestamp(max(reached_ms) FILTER (WHERE NOT is_past) / 1000) AS "read_until!"
FROM log_cursors c
JOIN unnest($1::int[], $2::text[]) AS configured (queue_id, log_group) USING (queue_id, log_group)
JOIN queues q ON q.id = queue_id
GROUP BY q.name, c.log_group
ORDER BY q.name, c.log_group
