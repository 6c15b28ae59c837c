-- For each route with any: how many deliveries of alerts in this scope are failing, and why the
-- newest did. Relies on the partial index on deliveries that are due.
SELECT
    route, count(*) AS "failing!",
    (array_agg(problem ORDER BY alert_id DESC))[1] AS "problem!: MaybeSealed"
FROM deliveries
WHERE due_at IS NOT NULL
    AND failures > 0
    AND (SELECT is_within(queue_id, $1) FROM alerts WHERE id = alert_id)
GROUP BY route
