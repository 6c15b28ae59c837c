-- Resolves these alerts. A threshold waits 30 seconds unless its queue is empty, because a count
-- can hover.
UPDATE alerts a
SET resolved_at = now()
WHERE id = ANY($1)
    AND (
        kind NOT IN ('depth', 'oldest_age')
        OR held_at < now() - interval '30 seconds'
        OR (SELECT parked + reserved + in_doubt = 0 FROM queues WHERE id = a.queue_id)
    )
