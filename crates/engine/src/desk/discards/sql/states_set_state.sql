-- Discards, restores or confirms the discard of those messages that are in the expected state.
-- Nobody confirms their own discard. Needs the queue's lock.
--
-- `IS TRUE` keeps Postgres to the primary key. Without it, a state that was rare at the last
-- ANALYZE is looked up by its own index, and every message in that state is read.
--
-- $1 messages; $2 expected state; $3 new state; $4 whether this confirms; $5 account.
WITH changed AS (
    UPDATE messages
    SET
        state = $3,
        settled_at = CASE WHEN $4 THEN now() END,
        discarded_by = CASE WHEN $4 THEN discarded_by ELSE $5 END
    WHERE id = ANY($1)
        AND (state = $2 AND removed IS NULL) IS TRUE
        AND (NOT $4 OR settled_at IS NULL AND discarded_by IS DISTINCT FROM $5)
    RETURNING id
)

SELECT id
FROM changed
ORDER BY id
