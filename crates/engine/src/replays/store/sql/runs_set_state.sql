-- Gives replay $1 state $2 and status $3. A worker looks at it next, unless one is already at it.
-- Going back to pending undoes breaking the glass. Needs the queue's lock.
UPDATE replays
SET
    state = $2,
    status = $3,
    doubts = 0,
    waits_for = NULL,
    due_at = CASE WHEN lease IS NULL THEN now() ELSE due_at END,
    break_glass_reason = CASE WHEN $2::replay_state <> 'pending' THEN break_glass_reason END,
    reviewer_id = CASE WHEN $2::replay_state <> 'pending' THEN reviewer_id END
WHERE id = $1
