-- The sealed first arrival of each message, and its deciding arrival where that is another.
SELECT
    m.queue_id, a.key_id, a.sqs_message_id, a.sealed,
    coalesce(t.queue_id, a.queue_id) AS "deciding_queue!",
    t.key_id AS "deciding_key_id?",
    t.sqs_message_id AS "deciding_id?",
    t.sealed AS "deciding_sealed?"
FROM messages m
JOIN arrivals a USING (id)
LEFT JOIN arrivals t ON t.id = CASE WHEN m.returns > 0 THEN nullif(deciding_arrival(m.id), m.id) END
WHERE m.id = ANY($1)
ORDER BY m.id
