-- A page of the failures that name no stored message, newest first. One that has no queue passes
-- any queue filter. Relies on the partial index on unmatched failures.
--
-- $1 queue, or null; $2 before this id; $3 rows; $4 scope.
SELECT
    id, message_id, error_type, error_text, context, failed_at,
    (SELECT name FROM queues WHERE id = queue_id) AS queue
FROM failures f
WHERE NOT matched
    AND NOT is_invocation
    AND ($1::int IS NULL OR queue_id IS NULL OR queue_id = $1)
    AND is_within(queue_id, $4)
    AND id < $2
    AND NOT EXISTS (SELECT FROM messages_named_by(f))
ORDER BY id DESC
LIMIT $3
