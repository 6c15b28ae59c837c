-- The newest $2 drills within the scope ($3), from id $1 down.
SELECT
    d.id, q.name, started_at, watch_until, plan AS "plan: Json<DrillPlan>",
    observations AS "observations: SealedJson<Vec<Observation>>"
FROM drills d
JOIN queues q ON q.id = d.queue_id
WHERE d.id <= $1 AND is_within(q.id, $3)
ORDER BY d.id DESC
LIMIT $2
