WITH list AS (SELECT nextval('outcome_lists') AS id), kept AS (
    INSERT INTO stage_outcomes SELECT (TABLE list), message_id, state, sqs_message_id, content_digest
    FROM sends WHERE replay_id = $1 AND stage = $2 AND tried_at IS NOT NULL
)
SELECT id AS "id!" FROM list
