-- The replays in the scope in which their queue's latest restore has left sends in doubt.
SELECT DISTINCT r.id, r.state AS "state: ReplayState", q.restored_at AS "restored_at!"
FROM sends s
JOIN replays r ON r.id = s.replay_id
JOIN queues q ON q.id = r.queue_id
WHERE s.state = 'in_doubt' AND s.restored_at = q.restored_at AND is_within(q.id, $1)
ORDER BY r.id
