SELECT id, message_id, error_type, error_text, context, failed_at, (SELECT name FROM queues WHERE id = queue_id) AS queue
FROM failures f
WHERE NOT matched AND NOT is_invocation AND (queue_id = $1) IS NOT FALSE AND is_within(queue_id, $4) AND id < $2
  AND NOT EXISTS (SELECT FROM messages_named_by(f))
ORDER BY id DESC LIMIT $3
