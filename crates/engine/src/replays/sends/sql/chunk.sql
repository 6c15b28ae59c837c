-- The next of a replay's sends in one state. Relies on the index on sends (replay_id, state, stage,
-- message_id).
--
-- $1 replay; $2 state; $3 after this stage; $4 after this message;
-- $5 only from this restore, or null; $6 rows.
SELECT s AS "row!: SendRow"
FROM sends s
WHERE replay_id = $1
    AND state = $2
    AND (stage, message_id) > ($3, $4)
    AND ($5::timestamptz IS NULL OR restored_at = $5)
ORDER BY stage, message_id
LIMIT $6
