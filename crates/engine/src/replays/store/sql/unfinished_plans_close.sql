-- Counts the sends that replay $1 never wrote as not sent, and frees the request that it was to
-- replace. Needs the queue's lock.
WITH counted AS (
    UPDATE stages
    SET not_sent = size - sent - in_doubt
    WHERE replay_id = $1
)

UPDATE replays
SET revises = NULL
WHERE id = $1
