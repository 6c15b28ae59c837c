-- What a list shows of each message. A message has the id of its first arrival.
SELECT
    m.id, m.class_id, m.state AS "state: MessageState", m.returns, m.arrived_at, q.name AS queue,
    c.title AS "title: SealedText", a.sqs_message_id, a.preview, m.sent_at,
    CASE WHEN m.is_dated THEN m.failed_at END AS failed_at,
    q.url LIKE '%.fifo' AS "age_is_at_least!",
    key_values(a.business_keys) AS "business_keys!: Json<Vec<String>>",
    m.state IN ('parked', 'reserved') AND has_vanished(m.id) AS "vanished!",
    m.removed AS "removed: Removal",
    m.state = 'discarded' AND m.settled_at IS NOT NULL AS "discard_confirmed!"
FROM messages m
JOIN arrivals a USING (id)
JOIN classes c ON c.id = m.class_id
JOIN queues q ON q.id = m.queue_id
WHERE m.id = ANY($1)
ORDER BY m.id
