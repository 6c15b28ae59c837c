-- The queue of a class ($1) or a message ($2), and the messages by whose secrets its notes are
-- masked. A class can have too many to open, so it gives a few, and only if its queue has mask
-- pointers. Its messages may have left, so the class that has most of those gives a few too.
SELECT
    c.queue_id,
    ARRAY(
        SELECT $2::bigint
        WHERE $2 IS NOT NULL
        UNION
        SELECT c.title_from
        WHERE q.masked <> '{}' AND c.title_from > 0
        UNION
        SELECT sample.message_id
        FROM unnest(ARRAY[c.id, successor.id]) AS class, sample_of(class, 10) AS sample
        WHERE q.masked <> '{}'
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
