-- Makes each route ($2) due to hear of each alert ($1) up to this update ($3). It runs every few
-- seconds, so it leaves alone the rows that say so already. News cuts a long wait for a retry
-- short, since some addresses may work, but never ends a claim, which lasts 30 seconds.
INSERT INTO deliveries (alert_id, route, due_update)
SELECT alert_id, route, max(number)
FROM unnest($1::bigint[], $2::text[], $3::integer[]) AS wanted (alert_id, route, number)
WHERE NOT EXISTS (
        SELECT FROM deliveries d
        WHERE d.alert_id = wanted.alert_id
            AND d.route = wanted.route
            AND d.due_update >= wanted.number
    )
GROUP BY alert_id, route
ON CONFLICT (alert_id, route) DO UPDATE
    SET
        due_update = excluded.due_update,
        due_at = CASE
            WHEN deliveries.due_at > now() + interval '30 seconds'
                THEN now() + interval '30 seconds'
            ELSE deliveries.due_at
        END
