-- A page of $2 queues within the scope ($3), after id $1, with the health of their intake.
SELECT
    q.id, q.name, q.url, q.parked, q.reserved, q.replayed, q.in_doubt, q.discarded,
    q.mode AS "mode: IntakeMode", h.partial, h.checked_at, h.problem, now() AS "now!",
    (SELECT paused_by FROM paused_queues WHERE queue_id = q.id),
    unsettled_restore(q) AS restored_at
FROM queues q
JOIN intake_health h ON h.queue_id = q.id
WHERE q.id > $1::bigint AND is_within(q.id, $3)
ORDER BY q.id
LIMIT $2
