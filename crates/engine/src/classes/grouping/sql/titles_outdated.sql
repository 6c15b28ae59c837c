-- The classes of queue $1 whose titles no message has confirmed in this edition. A title is kept if
-- a release stored it without its message, and the class still has messages but none that was read.
SELECT
    id,
    CASE
        WHEN title_from = 0
            AND NOT EXISTS (SELECT FROM successions WHERE class_id = c.id)
            AND EXISTS (
                SELECT FROM class_origins o
                WHERE o.class_id = coalesce(c.root_id, c.id)
                    AND o.origin_id = c.id
                    AND o.left_at = 'infinity'
                    AND o.messages > 0
            )
            THEN title::bytea
    END AS "kept?"
FROM classes c
WHERE queue_id = $1
    AND rule_id IS NULL
    AND fingerprint <> 'raw'
    AND title_from IS NOT NULL
    AND edition < (SELECT edition FROM queues WHERE id = $1)
