-- Moves the first message of the next stage of replay $1 into stage $2, unless it is the replay's
-- last. Needs the queue's lock.
WITH drawn AS (
    UPDATE sends
    SET stage = $2
    WHERE replay_id = $1
        AND message_id = (
            SELECT message_id
            FROM sends
            WHERE replay_id = $1 AND state = 'waiting' AND stage = $2 + 1
            ORDER BY message_id
            LIMIT 1
        )
        AND (SELECT sum(size) > 1 FROM stages WHERE replay_id = $1 AND number > $2)
    RETURNING 1
)

UPDATE stages
SET size = size + CASE WHEN number = $2 THEN 1 ELSE -1 END
WHERE replay_id = $1 AND number IN ($2, $2 + 1) AND EXISTS (SELECT FROM drawn)
