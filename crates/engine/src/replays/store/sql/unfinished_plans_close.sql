-- Counts the sends that replay $1 never wrote as not sent, and frees the request that it was to
-- replace. Its own stored request goes, because an erasure finds that only through sends. Needs the
-- queue's lock.
WITH counted AS (
    UPDATE stages
    SET not_sent = size - sent - in_doubt
    WHERE replay_id = $1
)

UPDATE replays
SET revises = NULL, request_key_id = NULL, request = NULL
WHERE id = $1
