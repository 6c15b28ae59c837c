-- The queue of a class ($1), a message ($2) or a replay ($3), and the messages by whose secrets a
-- text about it is masked. A class or a replay can have too many to open, so it gives a few, and
-- only if its queue has mask pointers. A class's messages may have left, so the class that has
-- most of those gives a few too. The index knows the rest, once regrouping has reached them.
SELECT
    c.queue_id AS "queue_id!",
    ARRAY(
        SELECT $2::bigint
        WHERE $2 IS NOT NULL
        UNION
        SELECT c.title_from
        WHERE has_masks(q.id) AND c.title_from > 0
        UNION
        SELECT sample.message_id
        FROM unnest(ARRAY[c.id, successor.id]) AS class, sample_of(class, 10) AS sample
        WHERE has_masks(q.id)
    ) AS "messages!"
FROM classes c
JOIN queues q ON q.id = c.queue_id
CROSS JOIN
    LATERAL (
        SELECT (array_agg(class_id ORDER BY messages DESC))[1] AS id
        FROM class_origins
        WHERE origin_id = c.id AND origin_id <> class_id
    ) successor
WHERE c.id = coalesce($1, (SELECT class_id FROM messages WHERE id = $2::bigint))
UNION ALL
SELECT
    r.queue_id,
    ARRAY(
        SELECT message_id
        FROM sends
        WHERE replay_id = r.id AND has_masks(q.id)
        ORDER BY message_id
        LIMIT 10
    ) AS messages
FROM replays r
JOIN queues q ON q.id = r.queue_id
WHERE r.id = $3::bigint
