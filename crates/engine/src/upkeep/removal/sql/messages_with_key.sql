-- The arrivals of the messages with a business key, by message. Relies on the index of terms.
--
-- $1 the key's term; $2 queues, or null for all.
SELECT
    m.id, m.queue_id, m.state AS "state: MessageState", a.format,
    a.business_keys,
    replay_under_way(m.id)
FROM messages m
JOIN arrivals a ON a.message_id = m.id
WHERE m.id = ANY(ARRAY(SELECT w.id FROM messages_with(ARRAY[$1::text], NULL, $2, NULL) w))
ORDER BY m.id
