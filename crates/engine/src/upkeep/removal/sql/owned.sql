-- What goes with these messages, apart from their failures. A title whose message nobody knows may
-- be theirs. Reasons are found by a pass over those that there are.
--
-- $1 messages; $2 their queues.
SELECT
    ARRAY(SELECT id FROM notes WHERE message_id = ANY($1) ORDER BY id) AS "notes!",
    ARRAY(
        SELECT seq
        FROM audit_reasons
        JOIN audit_events USING (seq)
        WHERE subject = ANY(ARRAY(SELECT 'message/' || unnest($1::bigint[])))
        ORDER BY seq
    ) AS "reasons!",
    ARRAY(
        SELECT id
        FROM classes
        WHERE title_from = ANY($1::bigint[] || 0::bigint)
            AND queue_id = ANY($2)
            AND rule_id IS NULL
            AND fingerprint <> 'raw'
        ORDER BY id
    ) AS "titles!"
