-- Resolves old tests, and the alerts of queues that are not in this process's config ($1) and that
-- no process has checked for an hour.
UPDATE alerts a
SET resolved_at = now()
WHERE resolved_at IS NULL
    AND CASE
        WHEN kind = 'test' THEN fired_at < now() - interval '1 minute'
        ELSE queue_id <> ALL($1)
            AND (
                SELECT checked_at < now() - interval '1 hour'
                FROM intake_health
                WHERE queue_id = a.queue_id
            )
    END
