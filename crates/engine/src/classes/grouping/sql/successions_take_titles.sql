-- A class of queue $1 that has a neutral title, and that nothing has been read into in this
-- edition, is described as the successor that took most of its arrivals. Needs the queue's lock.
WITH largest AS (
    SELECT DISTINCT ON (s.class_id) s.class_id, successor.*
    FROM successions s
    JOIN classes successor ON successor.id = s.successor_id
    WHERE successor.queue_id = $1
        AND successor.edition = (SELECT edition FROM queues WHERE id = $1)
        AND successor.rule_id IS NULL
        AND successor.title_from > 0
    ORDER BY s.class_id, s.since DESC, s.arrivals DESC, successor.id
)

UPDATE classes c
SET
    title = largest.title,
    title_from = largest.title_from,
    has_error = largest.has_error,
    permanent = largest.permanent,
    looks_like = largest.looks_like
FROM largest
WHERE c.id = largest.class_id
    AND c.title_from IS NULL
    AND c.rule_id IS NULL
    AND c.edition < largest.edition
