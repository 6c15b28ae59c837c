SELECT ARRAY(
    SELECT id FROM notes n WHERE message_id = ANY($3)
        OR (text ~* $1 OR EXISTS (SELECT FROM earlier_notes e WHERE note_id = n.id AND e.text ~* $1))
        AND ($4::text IS NULL OR message_id IS NULL) AND queue_of('note/' || id) IN (SELECT name FROM queues WHERE id = ANY($2))
    ORDER BY id
) AS "notes!", ARRAY(
    SELECT seq FROM audit_reasons r JOIN audit_events e USING (seq)
    WHERE subject = ANY(ARRAY(SELECT 'message/' || unnest($3::bigint[])))
        OR text ~* $1 AND ($4 IS NULL OR subject NOT LIKE 'message/%') AND (queue IN (SELECT name FROM queues WHERE id = ANY($2))) IS NOT FALSE
    ORDER BY seq
) AS "reasons!", ARRAY(
    SELECT id FROM failures
    WHERE NOT matched AND (queue_id = ANY($2)) IS NOT FALSE AND concat_ws(' ', error_type, error_text, stack, context) ~* $1
    ORDER BY id
) AS "failures!", (
    SELECT min(id) FROM replays r WHERE queue_id = ANY($2) AND reason ~* $1 AND state IN ('pending', 'running', 'paused')
        AND NOT EXISTS (SELECT FROM approvals a WHERE replay_id = r.id AND a.state = 'used')
) AS unstarted_replay, (SELECT min(id) FROM rules WHERE queue_id = ANY($2) AND conditions::text ~* $1) AS rule
