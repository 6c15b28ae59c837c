-- Every class, replay and restore in these queues that calls for an alert. It runs every few
-- seconds, so each branch relies on an index, most of them partial.
SELECT
    queue_id AS "queue!",
    kind::alert_kind AS "kind!: AlertKind",
    id AS "id!", messages::bigint AS "messages!", text AS "text?: SealedText"
FROM (
    SELECT queue_id, 'stored_raw' AS kind, id, open AS messages, NULL::bytea AS text
    FROM classes
    WHERE queue_id = ANY($1) AND fingerprint = 'raw' AND open > 0
    UNION ALL
    SELECT id, 'restored', 0, 0, NULL
    FROM queues q
    WHERE id = ANY($1) AND unsettled_restore(q) IS NOT NULL
    UNION ALL
    SELECT
        queue_id, 'approval_waiting', id,
        (SELECT sum(size) FROM stages WHERE replay_id = id AND number > 0),
        reason
    FROM replays
    WHERE state = 'pending'
    UNION ALL
    SELECT queue_id, 'replay_' || state, id, 0, status
    FROM replays
    WHERE state IN ('paused', 'halted')
    UNION ALL
    SELECT queue_id, 'break_glass', id, 0, break_glass_reason
    FROM replays
    WHERE break_glass_reason IS NOT NULL AND reviewer_id IS NULL
    UNION ALL
    SELECT
        (SELECT queue_id FROM replays WHERE id = replay_id),
        'in_doubt', replay_id, count(*), NULL
    FROM sends
    WHERE state = 'in_doubt' AND stage > 0
    GROUP BY replay_id
) subjects
WHERE queue_id = ANY($1)
ORDER BY id
