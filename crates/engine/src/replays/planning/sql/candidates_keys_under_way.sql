-- The hashed business keys of what the unfinished replays of queue $1, other than $2, have sent or
-- are to send.
SELECT keys_hash(a.key_digests)
FROM replays r
JOIN sends s ON s.replay_id = r.id
JOIN arrivals a ON a.id = s.message_id
WHERE r.state IN ('preparing', 'pending', 'running', 'paused', 'halted')
    AND r.queue_id = $1
    AND r.id IS DISTINCT FROM $2
    AND s.stage > 0
    AND s.state IN ('waiting', 'sending', 'sent', 'in_doubt')
