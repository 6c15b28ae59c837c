-- Goes through the $2 messages of queue $1 once more, if some have arrived that a hold or a rule
-- may have missed. Relies on the index on messages (arrived_at). Needs the queue's lock.
UPDATE regroupings r
SET
    needs_another_pass = FALSE,
    reached = (SELECT max(id) + 1 FROM messages),
    total = done + $2
WHERE queue_id = $1
    AND needs_another_pass
    AND EXISTS (
        SELECT FROM messages m
        WHERE m.queue_id = $1
            AND m.state IN ('parked', 'reserved', 'in_doubt')
            AND m.arrived_at >= r.outdated_since
    )
