-- Every stored text that may mention a key, sealed, so it reads them all. Each has a name, which
-- `texts_remove.sql` knows if it is removable. What belongs to no queue counts for all. A
-- request's reason is under its digest until it is approved, so it cannot go before.
--
-- $1 queues, or null for all.
SELECT
    kind || '/' || id AS "name!", about AS "about!", queue_id AS "queue_id?",
    message_id AS "message_id?", removable AS "removable!",
    array_remove(parts, NULL) AS "parts!", context AS "context?"
FROM (
    SELECT
        'note' AS kind, id::text AS id,
        coalesce('class/' || class_id, 'message/' || message_id) AS about,
        coalesce(
            (SELECT queue_id FROM classes WHERE id = n.class_id),
            (SELECT queue_id FROM messages WHERE id = n.message_id)
        ) AS queue_id,
        message_id, TRUE AS removable,
        text::bytea || ARRAY(
            SELECT e.text::bytea FROM earlier_notes e WHERE note_id = n.id
        ) AS parts,
        NULL::bytea AS context
    FROM notes n
    UNION ALL
    SELECT
        said.kind,
        c.id::text,
        'class/' || c.id,
        queue_id,
        NULL,
        said.removable,
        ARRAY[said.text::bytea],
        NULL
    FROM classes c, LATERAL (
            VALUES ('title', title, rule_id IS NOT NULL),
            ('ruling', ruling_reason, TRUE),
            ('fixed_in', fixed_in, FALSE)
        ) AS said (kind, text, removable)
    WHERE said.text IS NOT NULL
    UNION ALL
    SELECT
        'hold', id::text, 'class/' || class_id, (SELECT queue_id FROM classes WHERE id = class_id),
        NULL, TRUE, ARRAY[reason::bytea], NULL
    FROM holds
    UNION ALL
    SELECT
        said.kind,
        id::text,
        'rule/' || id,
        queue_id,
        NULL,
        said.removable,
        ARRAY[said.text::bytea],
        NULL
    FROM rules, LATERAL (
            VALUES ('rule_title', title, TRUE), ('rule_conditions', conditions, FALSE)
        ) AS said (kind, text, removable)
    UNION ALL
    SELECT
        said.kind,
        id::text,
        'replay/' || id,
        queue_id,
        NULL,
        said.removable,
        ARRAY[said.text::bytea],
        NULL
    FROM replays r, LATERAL (
            VALUES
            (
                'replay_reason',
                reason,
                state NOT IN ('preparing', 'pending', 'running', 'paused')
                OR EXISTS (SELECT FROM approvals a WHERE replay_id = r.id AND a.state = 'used')
            ),
            ('replay_status', status, TRUE),
            ('break_glass', break_glass_reason, TRUE),
            ('plan', whole_plan, FALSE)
        ) AS said (kind, text, removable)
    WHERE said.text IS NOT NULL
    UNION ALL
    SELECT
        'verdict', replay_id || '.' || number, 'replay/' || replay_id,
        (SELECT queue_id FROM replays WHERE id = replay_id),
        NULL,
        TRUE,
        ARRAY[verdict_reason::bytea],
        NULL
    FROM stages
    WHERE verdict_reason IS NOT NULL
    UNION ALL
    SELECT 'task', id::text, 'task/' || id, NULL, NULL, TRUE, ARRAY[reason::bytea], NULL
    FROM tasks
    WHERE reason IS NOT NULL AND ($1::int[] IS NULL OR queues && $1)
    UNION ALL
    SELECT 'alert', id::text, 'alert/' || id, queue_id, NULL, TRUE, ARRAY[detail::bytea], NULL
    FROM alerts
    WHERE detail IS NOT NULL AND queue_id IS NOT NULL
    UNION ALL
    SELECT
        'reason', seq::text, subject, (SELECT id FROM queues WHERE name = e.queue),
        substring(subject FROM '^message/([0-9]{1,18})$')::bigint, TRUE, ARRAY[text::bytea], NULL
    FROM audit_reasons
    JOIN audit_events e USING (seq)
    UNION ALL
    SELECT
        'event', seq::text, subject, (SELECT id FROM queues WHERE name = e.queue), NULL, FALSE,
        ARRAY[unsealed(detail::jsonb ->> 'fixed_in')], NULL
    FROM audit_events e
    WHERE action = 'class.resolve'
    UNION ALL
    SELECT
        'failure', id::text, 'failures', queue_id,
        (SELECT s.message_id FROM sends s WHERE s.id_digest = f.id_digest LIMIT 1), TRUE,
        ARRAY[error_type, error_text, stack]::bytea[], context
    FROM failures f
    WHERE NOT matched AND NOT EXISTS (SELECT FROM messages_named_by(f))
) texts
WHERE queue_id IS NULL OR is_within(queue_id, $1)
