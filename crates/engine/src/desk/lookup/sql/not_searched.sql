-- What a search cannot see within the scope ($1). $2 is the seconds after which intake has stalled.
-- Each kind of message has a partial index, and the order asks for it: for EXISTS, Postgres expects
-- an early match, and reads the whole table where there is none.
SELECT
    ARRAY(
        SELECT name
        FROM queues q
        JOIN intake_health h ON h.queue_id = q.id
        WHERE is_within(q.id, $1)
            AND (
                (partial AND mode = 'copy')
                OR problem IS NOT NULL
                OR checked_at < now() - make_interval(secs => $2)
                OR (caught_up_at >= watching_since) IS NOT TRUE
            )
        ORDER BY name
    ) AS "incomplete_queues!",
    (
        SELECT queue_id
        FROM arrivals
        WHERE business_keys IS NULL AND key_id <> 0 AND is_within(queue_id, $1)
        ORDER BY queue_id
        LIMIT 1
    ) IS NOT NULL AS "without_key!",
    (
        SELECT removed
        FROM messages
        WHERE removed BETWEEN 'expired' AND 'expired' AND is_within(queue_id, $1)
        ORDER BY removed, queue_id
        LIMIT 1
    ) IS NOT NULL AS "expired!",
    (
        SELECT removed
        FROM messages
        WHERE removed BETWEEN 'erased' AND 'erased' AND is_within(queue_id, $1)
        ORDER BY removed, queue_id
        LIMIT 1
    ) IS NOT NULL AS "erased!"
