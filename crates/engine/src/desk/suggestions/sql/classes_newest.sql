-- The newest classes that have an error's title, and messages here or where they were merged.
-- The titles are left sealed, and each counts only the messages that have its own fingerprint.
--
-- $1 scope; $2 rows; $3 a class to give however old it is, or null.
SELECT
    c.id AS "id!", c.title::bytea AS "title!", c.root_id AS "root?",
    c.queue_id AS "queue_id!",
    (
        SELECT coalesce(sum(o.messages), 0)::bigint
        FROM class_origins o
        WHERE o.class_id = coalesce(c.root_id, c.id) AND o.origin_id = c.id
            AND o.left_at = 'infinity'
    ) AS "messages!",
    (SELECT name FROM queues WHERE id = c.queue_id) AS "queue!"
FROM (
    (
        SELECT *
        FROM classes k
        WHERE is_within(queue_id, $1) AND has_error AND rule_id IS NULL
            AND (
                open + replayed + discarded > 0
                OR root_id IS NOT NULL
                AND (
                    SELECT r.open + r.replayed + r.discarded > 0
                    FROM classes r
                    WHERE r.id = k.root_id
                )
            )
            AND id IS DISTINCT FROM $3::bigint
        ORDER BY id DESC
        LIMIT $2
    )
    UNION ALL
    SELECT *
    FROM classes
    WHERE id = $3 AND is_within(queue_id, $1) AND has_error AND rule_id IS NULL
        AND open + replayed + discarded > 0
) c
WHERE c.fingerprint <> 'raw' AND c.title_from IS NOT NULL
