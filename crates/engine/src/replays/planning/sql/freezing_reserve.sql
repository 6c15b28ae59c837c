-- Reserves for replay $1 those of the messages ($2) that are parked, and counts them, in all and by
-- class. The sum of their returns tells whether one has come back. Needs the queue's lock.
WITH reserved AS (
    UPDATE messages
    SET state = 'reserved'
    WHERE id = ANY($2) AND state = 'parked'
    RETURNING class_id, returns
),

shared AS (
    INSERT INTO replay_classes AS known
    SELECT $1, class_id, count(*)
    FROM reserved
    GROUP BY class_id
    ON CONFLICT (replay_id, class_id) DO UPDATE
        SET messages = known.messages + excluded.messages
)

SELECT count(*) AS "count!", coalesce(sum(least(returns, 255)), 0) AS "returns!"
FROM reserved
