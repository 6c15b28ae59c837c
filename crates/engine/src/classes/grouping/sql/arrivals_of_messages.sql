-- The arrivals of as many of the messages ($1) as start within $2 bytes, in the order given. Relies
-- on the index on arrivals (message_id, id).
WITH sized AS (
    SELECT message, place, sum(size) OVER (ORDER BY place) - size AS bytes_before
    FROM
        unnest($1::bigint[]) WITH ORDINALITY AS wanted (message, place),
        LATERAL (
            SELECT sum(verbatim_size + object_size(id)) AS size
            FROM arrivals
            WHERE message_id = message
        ) s
)

SELECT
    a.id, a.message_id, a.queue_id, a.aliases, a.arrived_at, a.key_id, a.sqs_message_id, a.sealed,
    a.format, a.failing_since,
    (SELECT class_id FROM messages WHERE id = message) AS "class!",
    a.id = deciding_arrival(message) AS "is_deciding!"
FROM sized
JOIN arrivals a ON a.message_id = message
WHERE bytes_before < $2::bigint
ORDER BY place, a.id
