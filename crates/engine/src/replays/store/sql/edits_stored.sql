-- The sealed bytes to send for each message in $1, in that order: the edit beside it in $2, or else
-- its first arrival.
SELECT
    edit IS NOT NULL AS "is_edit!", s.key_id AS "key_id!", s.name AS "name!", s.sealed AS "sealed!"
FROM
    unnest($1::bigint[], $2::bigint[]) WITH ORDINALITY AS wanted (message, edit, place),
    LATERAL (
        SELECT key_id, sqs_message_id AS name, letter_of(sealed) AS sealed
        FROM arrivals
        WHERE id = message AND edit IS NULL
        UNION ALL
        SELECT key_id, 'edit/' || message, sealed
        FROM edits
        WHERE id = edit
    ) s
ORDER BY place
