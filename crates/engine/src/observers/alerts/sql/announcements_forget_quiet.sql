-- Forgets that a class was announced once its queue has recovered, it is no longer open, or it has
-- been empty and quiet for an hour.
DELETE FROM announced_classes
USING classes c
WHERE c.id = class_id
    AND queue_id = ANY($1)
    AND (
        NOT EXISTS (
            SELECT FROM alerts
            WHERE queue_id = c.queue_id AND kind = 'first_message' AND resolved_at IS NULL
        )
        OR status <> 'open'
        OR (open = 0 AND last_seen < now() - interval '1 hour')
    )
