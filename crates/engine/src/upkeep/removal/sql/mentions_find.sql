-- The notes, reasons and failures that mention a key, and the first unstarted replay and the first
-- rule that do. What belongs to no queue counts for all. No index serves a pattern, so it reads all
-- such text.
--
-- $1 pattern; $2 queues; $3 messages to be erased; $4 the key's pointer, or null for any.
SELECT
    ARRAY(
        SELECT id
        FROM notes n
        WHERE message_id = ANY($3)
            OR (
                (
                    text ~* $1
                    OR EXISTS (SELECT FROM earlier_notes e WHERE note_id = n.id AND e.text ~* $1)
                )
                AND ($4::text IS NULL OR message_id IS NULL)
                AND queue_of('note/' || id) IN (SELECT name FROM queues WHERE id = ANY($2))
            )
        ORDER BY id
    ) AS "notes!",
    ARRAY(
        SELECT seq
        FROM audit_reasons r
        JOIN audit_events e USING (seq)
        WHERE subject = ANY(ARRAY(SELECT 'message/' || unnest($3::bigint[])))
            OR (
                text ~* $1
                AND ($4 IS NULL OR subject NOT LIKE 'message/%')
                AND (queue IS NULL OR queue IN (SELECT name FROM queues WHERE id = ANY($2)))
            )
        ORDER BY seq
    ) AS "reasons!",
    ARRAY(
        SELECT id
        FROM failures
        WHERE NOT matched
            AND (queue_id IS NULL OR queue_id = ANY($2))
            AND concat_ws(' ', error_type, error_text, stack, context) ~* $1
        ORDER BY id
    ) AS "failures!",
    (
        SELECT min(id)
        FROM replays r
        WHERE queue_id = ANY($2)
            AND reason ~* $1
            AND state IN ('preparing', 'pending', 'running', 'paused')
            AND NOT EXISTS (SELECT FROM approvals a WHERE replay_id = r.id AND a.state = 'used')
    ) AS unstarted_replay,
    (SELECT min(id) FROM rules WHERE queue_id = ANY($2) AND conditions::text ~* $1) AS rule
