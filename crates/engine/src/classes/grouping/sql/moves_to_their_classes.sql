-- Moves each message to the root class of its deciding arrival, and counts the moves. A replay's
-- share of a class follows the messages that it has yet to send. Needs the queue's lock, and relies
-- on `message_is_in_one_live_replay` for at most one such send.
--
-- `id = ANY($1)` repeats the join. Without it, a plan that was kept from when there were few
-- messages reads them all for every batch.
WITH placed AS MATERIALIZED (
    SELECT
        message,
        (SELECT class_id FROM messages WHERE id = message) AS old,
        (
            SELECT coalesce(root_id, id)
            FROM classes
            WHERE id = (SELECT class_id FROM arrivals WHERE id = (SELECT deciding_arrival(message)))
        ) AS new
    FROM unnest($1::bigint[]) AS message
),

moved AS (
    UPDATE messages
    SET class_id = new
    FROM placed
    WHERE id = message AND id = ANY($1) AND old <> new
    RETURNING placed.*
),

shared AS (
    INSERT INTO replay_classes AS known
    SELECT replay_id, class, sum(change)
    FROM moved
    JOIN sends ON message_id = message
    CROSS JOIN LATERAL (VALUES (old, -1), (new, 1)) AS changes (class, change)
    WHERE state IN ('waiting', 'sending', 'in_doubt') AND stage > 0
    GROUP BY replay_id, class
    ON CONFLICT (replay_id, class_id) DO UPDATE
        SET messages = known.messages + excluded.messages
)

SELECT old AS "from!", new AS "to!", count(*) AS "messages!"
FROM moved
GROUP BY old, new
