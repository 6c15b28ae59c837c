-- Gives each waiting send what it takes to know it, in case it was sent after the backup and comes
-- back. Needs the queue's lock.
UPDATE sends
SET
    tried_at = coalesce(tried_at, (SELECT requested_at FROM replays WHERE id = $1)),
    payload_digest = coalesce(
        payload_digest,
        (SELECT payload_digest FROM arrivals WHERE id = sends.message_id)
    )
WHERE replay_id = $1 AND state = 'waiting' AND stage > 0
