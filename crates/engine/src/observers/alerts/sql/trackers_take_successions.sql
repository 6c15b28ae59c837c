-- Takes the successions in these queues ($1) that their trackers have yet to hear of. Each class is
-- given as the one that holds its messages.
WITH taken AS (
    DELETE FROM untold_successions s
    WHERE (SELECT queue_id FROM classes WHERE id = s.class_id) = ANY($1)
    RETURNING class_id, successor_id
)

SELECT DISTINCT
    root.queue_id AS "queue!",
    (SELECT coalesce(root_id, id) FROM classes WHERE id = taken.class_id) AS "class!",
    root.id AS "successor!",
    root.status = 'came_back' AS "came_back!"
FROM
    taken,
    LATERAL (
        SELECT id, queue_id, status
        FROM classes
        WHERE id = (SELECT coalesce(root_id, id) FROM classes WHERE id = taken.successor_id)
        LIMIT 1
    ) root
