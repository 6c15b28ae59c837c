-- These alerts, newest first, each with its updates and deliveries.
SELECT
    id, key, kind AS "kind: AlertKind",
    (SELECT name FROM queues WHERE id = queue_id) AS queue,
    summary, detail, path, fired_at, resolved_at, ending,
    (
        SELECT jsonb_agg(to_jsonb(u) ORDER BY number)
        FROM alert_updates u
        WHERE alert_id = a.id
    ) AS "updates!: Json<Vec<AlertUpdate>>",
    (
        SELECT
            coalesce(
                jsonb_agg(
                    to_jsonb(d) || jsonb_build_object(
                        'given_up',
                        due_at IS NULL AND NOT told_resolved
                    ) ORDER BY route
                ),
                '[]'
            )
        FROM deliveries d
        WHERE alert_id = a.id
    ) AS "deliveries!: Json<Vec<AlertDelivery>>"
FROM alerts a
WHERE id = ANY($1)
ORDER BY id DESC
