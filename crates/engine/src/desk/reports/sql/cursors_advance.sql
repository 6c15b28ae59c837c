-- Records a page of a log. Only a missing token ends the window. Changes nothing if another reader
-- has claimed the cursor since.
--
-- $1 cursor; $2 when it was claimed; $3 next token; $4 time of the last event;
-- $5 overlap in milliseconds; $6 seconds between polls.
UPDATE log_cursors
SET
    token = $3,
    setbacks = 0,
    problem = NULL,
    from_ms = CASE WHEN $3::text IS NULL THEN until_ms - $5::bigint ELSE from_ms END,
    reached_ms = CASE WHEN $3 IS NULL THEN until_ms ELSE coalesce($4, reached_ms) END,
    due_at = CASE
        WHEN $3 IS NOT NULL THEN now()
        WHEN NOT is_past THEN now() + make_interval(secs => $6)
    END
WHERE id = $1 AND asked_at = $2
