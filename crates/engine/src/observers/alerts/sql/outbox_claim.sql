-- Claims the oldest delivery that a route has something to tell about. If this process dies, it is
-- due again in 30 seconds.
UPDATE deliveries
SET due_at = now() + interval '30 seconds'
WHERE route = $1
    AND alert_id = (
        SELECT alert_id
        FROM deliveries d
        WHERE route = $1
            AND due_at <= now()
            AND (
                NOT told_firing OR (SELECT resolved_at IS NOT NULL FROM alerts WHERE id = alert_id)
            )
        ORDER BY alert_id
        LIMIT 1
        FOR UPDATE SKIP LOCKED
    )
RETURNING alert_id, told_firing, told_update, failures, receipts
