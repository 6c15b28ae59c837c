-- Starts a pass over the $2 messages of queue $1, in place of any earlier pass. Needs the queue's
-- lock.
INSERT INTO regroupings (queue_id, total, reached)
VALUES ($1, $2, (SELECT coalesce(max(id), 0) + 1 FROM messages))
ON CONFLICT (queue_id) DO UPDATE
    SET
        total = $2,
        reached = excluded.reached,
        done = 0,
        moved = 0,
        finished_at = NULL
