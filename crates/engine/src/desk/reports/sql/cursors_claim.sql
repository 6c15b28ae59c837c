-- Claims the cursor that has waited longest, unless any was claimed within the gap. The caller's
-- lock makes claims take turns.
--
-- $1 queues; $2 their log groups; $3 seconds until it is due again; $4 gap in seconds.
UPDATE log_cursors
SET
    asked_at = statement_timestamp(),
    due_at = now() + make_interval(secs => $3),
    until_ms = CASE
        WHEN is_past OR token IS NOT NULL THEN until_ms
        ELSE greatest(until_ms, now_ms())
    END
WHERE id = (
        SELECT id
        FROM log_cursors
        JOIN unnest($1::int[], $2::text[]) AS configured (queue_id, log_group)
            USING (queue_id, log_group)
        WHERE due_at <= now()
        ORDER BY due_at, is_past
        LIMIT 1
    )
    AND NOT EXISTS (
        SELECT FROM log_cursors
        WHERE asked_at > statement_timestamp() - make_interval(secs => $4)
    )
RETURNING id, asked_at, queue_id, log_group, from_ms, until_ms, token, setbacks
