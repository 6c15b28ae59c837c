-- The texts of the unmatched failures, newest first. Relies on the partial index on them.
--
-- $1 scope; $2 above this id.
SELECT
    id,
    message_id AS "message_id: SealedText",
    error_type AS "error_type: SealedText",
    error_text AS "error_text: SealedText",
    context AS "context: SealedText"
FROM failures
WHERE NOT matched
    AND NOT is_invocation
    AND is_within(queue_id, $1)
    AND id > $2
ORDER BY id DESC
