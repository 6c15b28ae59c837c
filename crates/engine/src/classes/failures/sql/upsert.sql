-- Keeps the latest failure for each id and queue, and gives those that changed. Of two at one time,
-- the later in the list wins. Rows are written in the order of the list.
INSERT INTO failures AS known (
    message_id, queue_id, is_invocation, error_type, error_text, stack, context, digest, failed_at,
    confined, id_digest
)
SELECT
    message_id, queue_id, is_invocation, error_type, error_text, stack, context, digest,
    happened_at, confined, id_digest
FROM (
    SELECT DISTINCT ON (id_digest, queue_id)
        *,
        least(failed_at, statement_timestamp()) AS happened_at
    FROM unnest($1::new_failure[]) WITH ORDINALITY AS new
    ORDER BY id_digest, queue_id, happened_at DESC, ordinality DESC
) latest
ORDER BY ordinality
ON CONFLICT (id_digest, queue_id) DO UPDATE
    SET
        error_type = excluded.error_type,
        error_text = excluded.error_text,
        stack = excluded.stack,
        context = excluded.context,
        digest = excluded.digest,
        failed_at = excluded.failed_at,
        confined = excluded.confined,
        reported_at = now(),
        pending = TRUE
    WHERE excluded.failed_at > known.failed_at
    OR (excluded.failed_at = known.failed_at AND excluded.digest <> known.digest)
RETURNING id, digest
