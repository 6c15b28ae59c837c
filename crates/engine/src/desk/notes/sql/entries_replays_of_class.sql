-- The latest $3 replays of class $1 that were requested before $2. Relies on the index on
-- replay_classes (class_id, replay_id).
SELECT
    r.id, r.requested_at, r.reason AS "reason: SealedText",
    r.state AS "state: ReplayState", a.name,
    r.break_glass_reason IS NOT NULL AS "break_glass!",
    c.messages
FROM replay_classes c
JOIN replays r ON r.id = c.replay_id
JOIN accounts a ON a.id = r.requester_id
WHERE c.class_id = $1 AND ($2::timestamptz IS NULL OR r.requested_at < $2)
ORDER BY r.requested_at DESC
LIMIT $3
