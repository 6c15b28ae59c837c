-- Claims a drill that is due. If this process dies, it is due again in 30 seconds.
UPDATE drills
SET due_at = now() + interval '30 seconds'
WHERE id = (SELECT id FROM drills WHERE due_at <= now() LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING
    id, queue_id, now() AS "now!", started_at, watch_until, plan AS "plan: Json<DrillPlan>",
    sent AS "sent: SealedJson<SendResults>", seen AS "seen: SealedJson<SeenArrivals>"
