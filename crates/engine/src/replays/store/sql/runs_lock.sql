-- Locks a replay and gives what a worker needs of it. The queue's lock comes first.
SELECT
    queue_id, state AS "state: ReplayState", plan AS "plan: Json<Plan>", digest, stage, setbacks,
    doubts, authors_of(r) AS "authors!",
    waits_for AS "waits_for: Standstill",
    rate, redrive_since, redrive_moved, expires_at, next_send_at, lease,
    clock_timestamp() AS "now!", prepared,
    exists(SELECT FROM unrecorded_stages WHERE replay_id = $1) AS "has_unrecorded_stage!",
    exists(SELECT FROM approvals WHERE replay_id = $1 AND approvals.state = 'used') AS "started!",
    (
        SELECT progress IS NOT NULL
        FROM stages
        WHERE replay_id = $1 AND number = r.stage
    ) AS "has_baseline!"
FROM replays r
WHERE id = $1
FOR NO KEY UPDATE
