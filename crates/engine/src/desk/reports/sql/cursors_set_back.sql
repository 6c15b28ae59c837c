UPDATE log_cursors SET problem = $3, setbacks = setbacks + 1, due_at = now() + make_interval(secs => $5),
    token = CASE WHEN $4 THEN token END, from_ms = CASE WHEN $4 THEN from_ms ELSE greatest(from_ms, reached_ms - $6::bigint) END
WHERE id = $1 AND asked_at = $2
