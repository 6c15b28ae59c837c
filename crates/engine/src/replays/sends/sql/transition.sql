-- Writes each send in $2 if it is still in the state beside it in $1, and changes its message to
-- match. A rehearsal (stage 0) has no say in its message's state. Needs the queue's lock. Triggers
-- keep the counts.
WITH changed AS (
    UPDATE sends s
    SET
        state = new.state,
        detail = new.detail,
        tried_at = new.tried_at,
        unsure_since = new.unsure_since,
        sqs_message_id = new.sqs_message_id,
        id_digest = coalesce(new.id_digest, s.id_digest),
        marked = new.marked,
        -- An erasure can remove the digest of a rehearsal's copy while its last wave is in the air.
        payload_digest = CASE
            WHEN s.state <> 'sending' OR s.payload_digest IS NOT NULL THEN new.payload_digest
        END,
        restored_at = new.restored_at
    FROM unnest($1::send_state[], $2::sends[]) AS new (old_state)
    WHERE s.replay_id = new.replay_id
        AND s.message_id = new.message_id
        AND s.stage = new.stage
        AND s.state = new.old_state
    RETURNING s.message_id, s.stage, s.state, new.old_state
)

UPDATE messages m
SET
    state = message_state_of(changed.state),
    settled_at = CASE changed.state WHEN 'sent' THEN now() END
FROM changed
WHERE m.id = changed.message_id
    AND changed.stage > 0
    AND message_state_of(changed.state) <> message_state_of(changed.old_state)
