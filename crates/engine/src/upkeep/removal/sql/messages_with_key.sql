-- The messages with a business key. Relies on the index on the terms of arrivals.
--
-- $1 the key's search term; $2 key; $3 queue, or null; $4 pointer, or null for any.
SELECT id, queue_id, state AS "state: MessageState", replay_under_way(id)
FROM messages
WHERE ($3::int IS NULL OR queue_id = $3)
    AND id = ANY(
        ARRAY(
            SELECT message_id
            FROM arrivals
            WHERE terms @> $1
                AND (
                    $4::text IS NULL
                    OR format = 'raw'
                    OR lower(key_at(business_keys, $4)) = lower($2)
                )
        )
    )
ORDER BY id
