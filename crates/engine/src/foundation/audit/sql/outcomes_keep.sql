-- Copies the sends that stage $2 of replay $1 has tried into a new list, and gives the list's
-- number.
WITH list AS (
    SELECT nextval('outcome_lists') AS id
),

kept AS (
    INSERT INTO stage_outcomes
    SELECT (SELECT id FROM list), message_id, state, sqs_message_id, content_digest
    FROM sends
    WHERE replay_id = $1 AND stage = $2 AND tried_at IS NOT NULL
)

SELECT id AS "id!"
FROM list
