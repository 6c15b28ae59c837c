-- For reconciling queue $1 from $2 until $3: every first arrival and every message that lacks one,
-- with the state that it has and the state that its sends and events give it. It reads the whole
-- queue.
--
-- OFFSET 0 keeps it one lookup of each message's sends. With no statistics, as just after a
-- restore, Postgres would look for them replay by replay.
SELECT
    id AS "id!",
    a.id IS NOT NULL AS "has_arrival!",
    (is_empty AND removed IS NULL) IS TRUE AS "lacks_bytes!",
    exists(
        SELECT FROM (SELECT * FROM sends WHERE message_id = m.id OFFSET 0) s
        JOIN replays r ON r.id = replay_id
        WHERE s.state = 'sent'
            AND r.state NOT IN ('pending', 'running', 'paused')
            AND NOT EXISTS (
                SELECT FROM unrecorded_stages u
                WHERE (u.replay_id, u.stage) = (s.replay_id, s.stage)
            )
            AND NOT EXISTS (
                SELECT FROM audit_events e
                JOIN stage_outcomes o
                    ON (list, o.message_id) = ((e.detail::jsonb ->> 'outcomes')::bigint, m.id)
                WHERE subject = 'replay/' || r.id AND action = 'replay.stage'
            )
            AND NOT EXISTS (
                SELECT FROM message_events
                JOIN audit_events USING (seq)
                WHERE message_id = m.id
                    AND subject = 'replay/' || r.id
                    AND action = 'replay.settle'
                    AND s.restored_at IS NOT NULL
            )
    ) AS "is_sent_off_record!",
    m.state AS "state?: MessageState",
    coalesce(
        (
            SELECT message_state_of(state)
            FROM (SELECT * FROM sends WHERE message_id = id OFFSET 0) own
            WHERE stage > 0 AND message_state_of(state) <> 'parked'
            ORDER BY replay_id DESC
            LIMIT 1
        ),
        (
            SELECT CASE action WHEN 'message.discard' THEN 'discarded'::message_state END
            FROM message_events
            JOIN audit_events USING (seq)
            WHERE message_id = id AND action IN ('message.discard', 'message.restore')
            ORDER BY seq DESC
            LIMIT 1
        ),
        'parked'
    ) AS "by_records!: MessageState"
FROM (
    SELECT id, arrived_at, length(sealed) = 0 AS is_empty
    FROM arrivals
    WHERE queue_id = $1 AND id = message_id
) a
FULL JOIN (SELECT id, arrived_at, state, removed FROM messages WHERE queue_id = $1) m USING (id)
WHERE tstzrange($2, $3) @> coalesce(a.arrived_at, m.arrived_at)
