-- Starts the watch of stage $2 of replay $1 at $3, to last until $4. A later call changes neither
-- time.
UPDATE stages
SET sent_at = coalesce(sent_at, $3), watch_until = coalesce(watch_until, $4)
WHERE replay_id = $1 AND number = $2
RETURNING
    sent_at AS "sent_at!", watch_until AS "until!",
    progress AS "progress: Json<Vec<Progress>>"
