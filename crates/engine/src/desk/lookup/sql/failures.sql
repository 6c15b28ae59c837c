-- The failures that name no stored message, newest first, each with its text. Relies on the partial
-- index on unmatched failures. The patterns only save sending rows, and the caller judges the rest.
--
-- $1 scope; $2 above this id; $3 patterns in lower case of which the text has one, or null.
SELECT
    message_id, error_type, error_text, context, failed_at, text AS "text!",
    (SELECT name FROM queues WHERE id = queue_id) AS queue
FROM failures f, concat_ws(' ', message_id, error_type, error_text, context) AS text
WHERE NOT matched
    AND NOT is_invocation
    AND is_within(queue_id, $1)
    AND id > $2
    AND CASE
        WHEN $3::text[] IS NULL OR lower(text COLLATE "C") LIKE ANY($3)
            THEN NOT EXISTS (SELECT FROM messages_named_by(f))
    END
ORDER BY id DESC
