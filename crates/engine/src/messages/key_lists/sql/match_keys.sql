-- Marks the keys of list $1 that some message has, and counts them. It reads the queue's messages
-- once.
WITH list AS (
    SELECT l.*, q.name
    FROM key_lists l
    JOIN queues q ON q.id = l.queue_id
    WHERE l.id = $1
),

known AS MATERIALIZED (
    SELECT
        m.state = 'parked' AS parked,
        listed_as(a.key_digests, l.id, l.pointer_digest) AS listed
    FROM key_lists l
    JOIN messages m USING (queue_id)
    JOIN arrivals a ON a.id = m.id
    WHERE l.id = $1
),

matched AS (
    UPDATE listed_keys
    SET matched = TRUE
    WHERE list_id = $1 AND digest = ANY(ARRAY(SELECT listed FROM known WHERE listed IS NOT NULL))
    RETURNING 1
)

SELECT
    name,
    (SELECT count(*) FROM listed_keys WHERE list_id = $1) AS "keys!",
    (SELECT count(*) FROM matched) AS "matched!",
    (SELECT count(listed) FROM known WHERE parked) AS "matching_parked!"
FROM list
