-- Copies into a list the next sends that a stage has tried, and counts them. Relies on the primary
-- key of sends.
--
-- $1 list; $2 replay; $3 stage; $4 after this message; $5 rows.
WITH kept AS (
    INSERT INTO stage_outcomes
    SELECT $1, message_id, state, sqs_message_id, content_digest
    FROM sends
    WHERE replay_id = $2 AND stage = $3 AND message_id > $4 AND tried_at IS NOT NULL
    ORDER BY message_id
    LIMIT $5
    RETURNING message_id, state
)

SELECT
    CASE WHEN count(*) = $5 THEN max(message_id) END AS "more_after?",
    count(*) FILTER (WHERE state IN ('sent', 'returned')) AS "sent!",
    count(*) FILTER (WHERE state = 'returned') AS "returned!",
    count(*) FILTER (WHERE state = 'in_doubt') AS "in_doubt!"
FROM kept
