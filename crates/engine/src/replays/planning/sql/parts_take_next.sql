-- Removes the next part of replay $1 if it has at most $2 messages, and counts those as prepared.
-- Needs the queue's lock.
WITH taken AS (
    DELETE FROM plan_parts
    WHERE id = (SELECT id FROM plan_parts WHERE replay_id = $1 ORDER BY id LIMIT 1)
        AND cardinality(messages) <= $2
    RETURNING stage, messages, destinations, edits, returns
),

counted AS (
    UPDATE replays
    SET prepared = prepared + cardinality(taken.messages)
    FROM taken
    WHERE id = $1
)

SELECT
    stage AS "stage!", messages AS "messages!", destinations AS "destinations!",
    edits AS "edits!: Vec<Option<i64>>", returns AS "returns!"
FROM taken
