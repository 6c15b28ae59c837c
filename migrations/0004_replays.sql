CREATE TYPE replay_state AS ENUM
    ('pending', 'running', 'paused', 'halted', 'completed', 'rejected', 'cancelled', 'expired');
CREATE TYPE verdict AS ENUM ('passed', 'failed', 'inconclusive', 'promoted');
CREATE TYPE send_state AS ENUM
    ('waiting', 'sending', 'sent', 'returned', 'in_doubt', 'refused', 'released');

CREATE TABLE replays (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queue_id integer NOT NULL REFERENCES queues,
    requester_id bigint NOT NULL REFERENCES accounts,
    requested_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL,
    reason text NOT NULL,
    -- Frozen with the replay's sends under `digest`.
    plan jsonb NOT NULL,
    digest text NOT NULL,
    -- Kept while it is pending, to ask again with less. It is sealed because an edit can hold secrets.
    request_key_id smallint,
    request bytea,
    break_glass_reason text,
    reviewer_id bigint REFERENCES accounts,

    state replay_state NOT NULL DEFAULT 'pending',
    -- Why the replay is in its state, in words for a person.
    status text,
    -- 0 is the rehearsal.
    stage integer NOT NULL,
    -- The plan's, unless someone has slowed it.
    rate double precision NOT NULL,
    -- When a worker should look next. While `lease` is set, when that lease ends.
    due_at timestamptz,
    lease bigint,
    next_send_at timestamptz NOT NULL DEFAULT now(),
    -- While it waits for its destinations' clocks, when it expects its turn.
    turn_at timestamptz,
    -- Waves in a row that met trouble, and those among them that left doubt.
    setbacks integer NOT NULL DEFAULT 0,
    doubts integer NOT NULL DEFAULT 0,
    -- From asking AWS for a move task until its outcome is recorded. `moved` is null until AWS confirms.
    redrive_since timestamptz,
    redrive_moved bigint
);
CREATE INDEX ON replays (id) WHERE break_glass_reason IS NOT NULL AND reviewer_id IS NULL;
CREATE INDEX ON replays (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ON replays (request_key_id) WHERE request_key_id IS NOT NULL;
CREATE INDEX ON replays (state, id);
CREATE INDEX ON replays (requester_id, id);

-- The last wave into each destination, from any replay or process.
CREATE TABLE paces (
    destination text PRIMARY KEY,
    sent_at timestamptz NOT NULL DEFAULT now(),
    messages integer NOT NULL DEFAULT 0,
    rate double precision NOT NULL DEFAULT 1
);

CREATE TYPE approval_state AS ENUM ('given', 'used', 'void');

CREATE TABLE approvals (
    replay_id bigint NOT NULL REFERENCES replays,
    approver_id bigint NOT NULL REFERENCES accounts,
    digest text NOT NULL,
    approved_at timestamptz NOT NULL DEFAULT now(),
    flag text,
    -- It is used when a worker starts the replay, and void if its approver loses the role before that.
    state approval_state NOT NULL DEFAULT 'given',
    PRIMARY KEY (replay_id, approver_id, approved_at)
);
CREATE UNIQUE INDEX person_approves_once ON approvals (replay_id, approver_id) WHERE state <> 'void';
CREATE INDEX ON approvals (approver_id) WHERE state = 'given';

CREATE TABLE replay_classes (
    replay_id bigint NOT NULL REFERENCES replays,
    class_id bigint NOT NULL REFERENCES classes,
    messages bigint NOT NULL,
    PRIMARY KEY (replay_id, class_id)
);
CREATE INDEX ON replay_classes (class_id, replay_id);

CREATE TABLE stages (
    replay_id bigint NOT NULL REFERENCES replays,
    number integer NOT NULL,
    size bigint NOT NULL,
    sending bigint NOT NULL DEFAULT 0,
    -- Includes `returned`.
    sent bigint NOT NULL DEFAULT 0,
    returned bigint NOT NULL DEFAULT 0,
    in_doubt bigint NOT NULL DEFAULT 0,
    not_sent bigint NOT NULL DEFAULT 0,
    -- When its last send was over.
    sent_at timestamptz,
    watch_until timestamptz,
    -- The destinations that were seen with nothing visible late in the watch.
    worked_off integer[] NOT NULL DEFAULT '{}',
    verdict verdict,
    verdict_reason text,
    PRIMARY KEY (replay_id, number)
);

-- A changed letter. Its original stays in `arrivals`.
CREATE TABLE edits (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    message_id bigint NOT NULL REFERENCES messages,
    key_id smallint NOT NULL,
    sealed bytea NOT NULL,
    content_digest bytea NOT NULL,
    size integer NOT NULL
);
CREATE INDEX ON edits (message_id);
CREATE INDEX ON edits (key_id);

-- One message's part in one replay. In stage 0 it is a copy, which has no say in the message's state.
CREATE TABLE sends (
    replay_id bigint NOT NULL REFERENCES replays,
    message_id bigint NOT NULL REFERENCES messages,
    stage integer NOT NULL,
    -- An index into the plan's destinations.
    destination integer NOT NULL,
    -- Set only where the destination is FIFO.
    group_digest bytea,
    edit_id bigint REFERENCES edits,
    content_digest bytea NOT NULL,
    size integer NOT NULL,
    -- Whether the plan warned that its SQS copy had gone.
    vanished boolean NOT NULL DEFAULT false,

    state send_state NOT NULL DEFAULT 'waiting',
    detail text,
    tried_at timestamptz,
    -- The first try whose outcome is unknown. FIFO may try again for a while after it.
    unsure_since timestamptz,
    -- Three ways to know the message if it comes back.
    sqs_message_id text,
    marked boolean NOT NULL DEFAULT false,
    -- Set for as long as the destination may have the message and it has not come back.
    payload_digest bytea,
    PRIMARY KEY (replay_id, message_id, stage)
);
CREATE UNIQUE INDEX message_is_in_one_live_replay ON sends (message_id)
    WHERE state IN ('waiting', 'sending', 'in_doubt') AND stage > 0;
CREATE INDEX ON sends (edit_id) WHERE edit_id IS NOT NULL;
CREATE INDEX ON sends (replay_id, message_id) WHERE state = 'in_doubt';
CREATE INDEX ON sends (message_id);
CREATE INDEX ON sends (replay_id, state, message_id) WHERE state IN ('returned', 'in_doubt', 'refused');
CREATE INDEX ON sends (replay_id, state, stage, message_id);
CREATE INDEX ON sends (replay_id, unsure_since) WHERE state = 'waiting' AND unsure_since IS NOT NULL;
CREATE INDEX ON sends (replay_id, group_digest)
    WHERE group_digest IS NOT NULL AND state IN ('returned', 'in_doubt', 'refused', 'released');
CREATE INDEX ON sends (sqs_message_id) WHERE sqs_message_id IS NOT NULL;
CREATE INDEX ON sends (payload_digest, tried_at) WHERE payload_digest IS NOT NULL;

CREATE FUNCTION message_state_of(send send_state) RETURNS message_state LANGUAGE sql IMMUTABLE
RETURN CASE
    WHEN send IN ('waiting', 'sending') THEN 'reserved'::message_state
    WHEN send = 'sent' THEN 'replayed'::message_state
    WHEN send = 'in_doubt' THEN 'in_doubt'::message_state
    ELSE 'parked'::message_state
END;

-- A message's state and its stage's counts follow its send, so the three cannot disagree.
CREATE FUNCTION follow_sends() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- Planned afresh each time: a plan kept from a wave of one would crawl through a million.
    EXECUTE 'UPDATE messages m SET state = message_state_of(after.state), settled_at = CASE after.state WHEN ''sent'' THEN now() END
        FROM after JOIN before USING (replay_id, message_id)
        WHERE m.id = after.message_id AND after.stage > 0 AND before.stage > 0
            AND message_state_of(after.state) <> message_state_of(before.state)';

    UPDATE stages s SET
        sending = s.sending + d.sending, sent = s.sent + d.sent, returned = s.returned + d.returned,
        in_doubt = s.in_doubt + d.in_doubt, not_sent = s.not_sent + d.not_sent
    FROM (
        SELECT replay_id, stage,
            sum(change * (state = 'sending')::int) AS sending,
            sum(change * (state IN ('sent', 'returned'))::int) AS sent,
            sum(change * (state = 'returned')::int) AS returned,
            sum(change * (state = 'in_doubt')::int) AS in_doubt,
            sum(change * (state IN ('refused', 'released'))::int) AS not_sent
        FROM (
            SELECT replay_id, stage, state, 1 AS change FROM after
            UNION ALL SELECT replay_id, stage, state, -1 FROM before
        ) changes
        GROUP BY replay_id, stage
    ) d
    WHERE s.replay_id = d.replay_id AND s.number = d.stage;
    RETURN NULL;
END $$;

CREATE TRIGGER follow AFTER UPDATE ON sends REFERENCING OLD TABLE AS before NEW TABLE AS after
    FOR EACH STATEMENT EXECUTE FUNCTION follow_sends();

-- A replay that has yet to send this message, is in doubt about it, or watches for it to come back.
CREATE FUNCTION replay_under_way(message bigint) RETURNS bigint LANGUAGE sql STABLE
RETURN (
    SELECT max(r.id) FROM sends s JOIN replays r ON r.id = s.replay_id
    WHERE s.message_id = message AND (r.state IN ('running', 'paused') OR s.stage > 0 AND s.state IN ('waiting', 'sending', 'in_doubt'))
);
