-- A page of the failures that name no stored message, newest first, each with the message that a
-- replay sent under its id. One that has no queue passes any queue filter. Relies on the partial
-- index on unmatched failures.
--
-- $1 queue, or null; $2 before this id; $3 rows; $4 scope; $5 only these ids, or null.
SELECT
    id, queue_id, failed_at,
    message_id AS "message_id: SealedText",
    error_type AS "error_type: SealedText",
    error_text AS "error_text: SealedText",
    context AS "context: SealedText",
    (SELECT name FROM queues WHERE id = queue_id) AS queue,
    (SELECT s.message_id FROM sends s WHERE s.id_digest = f.id_digest LIMIT 1) AS sent
FROM failures f
WHERE NOT matched
    AND NOT is_invocation
    AND ($1::int IS NULL OR queue_id IS NULL OR queue_id = $1)
    AND is_within(queue_id, $4)
    AND id < $2
    AND ($5::bigint[] IS NULL OR id = ANY($5))
    AND NOT EXISTS (SELECT FROM messages_named_by(f))
ORDER BY id DESC
LIMIT $3
