-- These alerts, newest first, each with its deliveries.
SELECT
    id, key, kind AS "kind: AlertKind",
    (SELECT name FROM queues WHERE id = queue_id) AS queue,
    queue_id, path, fired_at, resolved_at,
    summary AS "summary: SealedText",
    detail AS "detail: SealedText",
    ending AS "ending: SealedText",
    causes AS "causes: Json<Causes>",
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
