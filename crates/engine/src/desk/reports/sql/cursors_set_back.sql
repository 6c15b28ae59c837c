-- Records a failed read. Without its token, a window goes on from shortly before the last event
-- that was read.
--
-- $1 cursor; $2 when it was claimed; $3 problem; $4 whether to keep the token; $5 seconds to wait;
-- $6 overlap in milliseconds.
UPDATE log_cursors
SET
    problem = $3,
    setbacks = setbacks + 1,
    due_at = now() + make_interval(secs => $5),
    token = CASE WHEN $4 THEN token END,
    from_ms = CASE WHEN $4 THEN from_ms ELSE greatest(from_ms, reached_ms - $6::bigint) END
WHERE id = $1 AND asked_at = $2
