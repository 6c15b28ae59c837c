-- Voids the unused approvals of account $1 outside the queues where it still approves ($2), and
-- gives their replays.
UPDATE approvals a
SET state = 'void'
FROM replays r
JOIN queues q ON q.id = r.queue_id
WHERE approver_id = $1
    AND a.state = 'given'
    AND r.id = replay_id
    AND r.state IN ('pending', 'running', 'paused')
    AND q.name <> ALL($2)
RETURNING replay_id
