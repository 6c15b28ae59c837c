-- Of each firing alert of these queues, the latest update of each kind and urgency.
SELECT
    a.id AS "alert!", a.queue_id AS "queue!",
    told.kind AS "kind!: AlertKind",
    u.urgency AS "urgency!: Urgency",
    max(u.number) AS "number!"
FROM alerts a
JOIN alert_updates u ON u.alert_id = a.id
CROSS JOIN LATERAL unnest(u.kinds) AS told (kind)
WHERE a.resolved_at IS NULL AND a.queue_id = ANY($1)
GROUP BY a.id, told.kind, u.urgency
