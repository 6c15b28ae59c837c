-- Resolves a first message when no class of its queue is failing, and a new class when none of its
-- own is. Relies on the partial index on unresolved alerts.
UPDATE alerts a
SET resolved_at = now()
WHERE resolved_at IS NULL
    AND queue_id = ANY($1)
    AND CASE kind
        WHEN 'first_message'
            THEN NOT EXISTS (
                    SELECT FROM classes
                    WHERE queue_id = a.queue_id AND open > 0 AND status = 'open'
                )
        WHEN 'new_class'
            THEN NOT EXISTS (
                    SELECT FROM announced_classes
                    JOIN classes c ON c.id = class_id
                    WHERE alert_id = a.id AND open > 0 AND status = 'open'
                )
    END
