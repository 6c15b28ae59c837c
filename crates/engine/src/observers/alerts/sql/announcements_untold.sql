-- The failing classes of these queues that no alert has told of, largest first. Relies on the index
-- on classes (queue_id, open, id).
SELECT id, queue_id AS queue, open, title
FROM classes c
WHERE queue_id = ANY($1)
    AND open > 0
    AND status = 'open'
    AND NOT EXISTS (SELECT FROM announced_classes WHERE class_id = c.id)
ORDER BY open DESC, id
