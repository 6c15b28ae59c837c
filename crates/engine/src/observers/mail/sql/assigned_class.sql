-- Class $1 with its assignee, and what has become of the messages that have left it. Relies on the
-- index on the origins of messages that have moved.
WITH targets AS (
    SELECT parked, assignee_of(id) AS assignee
    FROM classes
    WHERE id IN (
            SELECT class_id
            FROM class_origins
            WHERE origin_id = ANY($1::bigint || ARRAY(SELECT id FROM classes WHERE root_id = $1))
                AND origin_id <> class_id
                AND class_id <> $1
                AND open > 0
        )
)

SELECT
    c.id, q.name AS queue, c.title AS "title: SealedText",
    c.status AS "status: ClassStatus", c.parked, assignee_of(c.id) AS assignee,
    exists(SELECT FROM targets) AS "has_moved!",
    (
        SELECT coalesce(sum(t.parked), 0)::bigint FROM targets t WHERE t.assignee = assignee_of($1)
    ) AS "parked_elsewhere!"
FROM classes c
JOIN queues q ON q.id = c.queue_id
WHERE c.id = $1
