-- Adds the alert's summary, as it now stands, to what it has said. Needs the lock on alerts, unless
-- the alert is new.
INSERT INTO alert_updates (alert_id, number, kinds, urgency, summary)
SELECT
    id,
    (SELECT coalesce(max(number), 0) + 1 FROM alert_updates WHERE alert_id = $1),
    $2, $3, summary
FROM alerts
WHERE id = $1
