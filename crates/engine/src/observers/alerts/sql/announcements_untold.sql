SELECT id, queue_id AS queue, open, title FROM classes c
WHERE queue_id = ANY($1) AND open > 0 AND status = 'open' AND NOT EXISTS (SELECT FROM announced_classes WHERE class_id = c.id)
ORDER BY open DESC, id
