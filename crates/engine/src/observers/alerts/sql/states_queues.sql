-- What the alert conditions need to know of each queue. It runs every few seconds, so it reads
-- stored counts and never counts messages.
SELECT
    q.id, now() AS "now!",
    parked + reserved + in_doubt AS "open!",
    exists(
        SELECT FROM alerts
        WHERE queue_id = q.id AND kind = 'oldest_age' AND resolved_at IS NULL
    ) AS "has_age_alert!",
    least(oldest_sent(q.id, 'parked'), oldest_sent(q.id, 'reserved')) AS oldest,
    CASE WHEN mode = 'copy' THEN expires_at END AS expires_at,
    checked_at, failing_since, problem
FROM queues q
JOIN intake_health h ON h.queue_id = q.id
WHERE q.id = ANY($1)
