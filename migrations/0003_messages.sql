CREATE TYPE message_state AS ENUM ('parked', 'reserved', 'replayed', 'in_doubt', 'discarded');

CREATE TYPE intake_mode AS ENUM ('move', 'copy');

-- A transaction that changes a queue's messages or replays locks the queue's row first.
CREATE TABLE queues (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    url text NOT NULL,
    mode intake_mode NOT NULL,
    -- As last configured, so that a process without the queue in its config is no way round it.
    policy jsonb NOT NULL,
    retention jsonb NOT NULL,
    business_keys text[] NOT NULL,
    masked text[] NOT NULL,
    -- The versions of the built-in rules. When they or the pointers change, `edition` rises and all is read again.
    readers text NOT NULL,
    edition integer NOT NULL DEFAULT 1,
    parked bigint NOT NULL DEFAULT 0,
    reserved bigint NOT NULL DEFAULT 0,
    replayed bigint NOT NULL DEFAULT 0,
    in_doubt bigint NOT NULL DEFAULT 0,
    discarded bigint NOT NULL DEFAULT 0
);

-- A null scope is every queue.
CREATE FUNCTION is_within(queue integer, scope integer[]) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN scope IS NULL OR queue = ANY(scope);

CREATE TABLE intake_health (
    queue_id integer PRIMARY KEY REFERENCES queues,
    checked_at timestamptz NOT NULL,
    problem text,

    -- The rest is for `copy` intake. One process sweeps at a time, and none while AWS redrives.
    sweeping_until timestamptz NOT NULL DEFAULT '-infinity',
    resting_until timestamptz NOT NULL DEFAULT '-infinity',
    redriving boolean NOT NULL DEFAULT false,
    -- Asks for a sweep that starts after this.
    sweep_wanted_at timestamptz,
    -- When the last finished sweep started, and what a change from would call for another.
    swept_from timestamptz,
    swept_depth bigint,
    swept_settled bigint,
    partial boolean NOT NULL DEFAULT false
);

CREATE TYPE class_status AS ENUM ('open', 'snoozed', 'resolved', 'came_back');

CREATE TABLE classes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queue_id integer NOT NULL REFERENCES queues,
    fingerprint text NOT NULL,
    fingerprint_version smallint NOT NULL,
    -- Set where a rule, which may since have gone, gathers its messages.
    rule_id bigint,
    -- The queue's edition under which the title was masked.
    edition integer NOT NULL,
    title text NOT NULL,
    format text NOT NULL,
    has_error boolean NOT NULL,
    -- Whether its error looks like one that retrying does not cure. Null if that is unclear.
    permanent boolean,
    looks_like text,
    -- A person's word, which stands above that guess.
    ruled_permanent boolean,
    ruled_by bigint REFERENCES accounts,
    ruling_reason text,
    assignee_id bigint REFERENCES accounts,
    status class_status NOT NULL DEFAULT 'open',
    -- A snooze ends at this time, or when `failures` reaches this.
    snoozed_until timestamptz,
    wakes_at_total bigint,
    fixed_in text,
    -- What arrived up to this time does not reopen a resolved class.
    excused_until timestamptz,
    held_by bigint REFERENCES accounts,
    hold_reason text,
    -- Set where the hold came along with another class's messages.
    hold_from bigint REFERENCES classes,
    -- Merges form a tree, so that each can be undone alone. Its root holds all of the messages.
    merged_into bigint REFERENCES classes,
    root_id bigint REFERENCES classes,
    first_seen timestamptz NOT NULL,
    last_seen timestamptz NOT NULL,
    parked bigint NOT NULL DEFAULT 0,
    reserved bigint NOT NULL DEFAULT 0,
    replayed bigint NOT NULL DEFAULT 0,
    in_doubt bigint NOT NULL DEFAULT 0,
    discarded bigint NOT NULL DEFAULT 0,
    open bigint NOT NULL GENERATED ALWAYS AS (parked + reserved + in_doubt) STORED,
    -- Its messages, and each time that one came back.
    failures bigint NOT NULL DEFAULT 0,
    UNIQUE (queue_id, fingerprint)
);
CREATE INDEX ON classes (root_id) WHERE root_id IS NOT NULL;
CREATE INDEX ON classes (merged_into) WHERE merged_into IS NOT NULL;
CREATE INDEX ON classes (status, id) WHERE status <> 'open';
CREATE INDEX ON classes (assignee_id) WHERE assignee_id IS NOT NULL;
CREATE INDEX ON classes (id) WHERE status = 'resolved' AND last_seen > excused_until;
CREATE INDEX ON classes (open, id);
CREATE INDEX ON classes (queue_id, open, id);

CREATE FUNCTION microseconds(at timestamptz) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN extract(epoch FROM at AT TIME ZONE 'UTC') * 1e6;
CREATE INDEX ON classes (microseconds(last_seen), id);

CREATE TYPE removal AS ENUM ('expired', 'erased');

-- A message has the id of its first arrival. Only this narrow row changes as it is worked on.
CREATE TABLE messages (
    id bigint PRIMARY KEY,
    queue_id integer NOT NULL REFERENCES queues,
    class_id bigint NOT NULL REFERENCES classes,
    state message_state NOT NULL DEFAULT 'parked',
    returns integer NOT NULL DEFAULT 0,
    arrived_at timestamptz NOT NULL DEFAULT now(),
    discarded_by bigint,
    -- When it was replayed, or its discard was confirmed. Retention runs from then.
    settled_at timestamptz,
    removed removal,
    CONSTRAINT open_message_keeps_its_payload CHECK (removed IS NULL OR state IN ('replayed', 'discarded'))
);
CREATE INDEX ON messages (queue_id, state, settled_at) WHERE settled_at IS NOT NULL AND removed IS NULL;
CREATE INDEX ON messages (arrived_at);
CREATE INDEX ON messages (state, id);
CREATE INDEX ON messages (queue_id, state, id);
CREATE INDEX ON messages (class_id, state, id);

-- Each time SQS handed a message to Nixie. Outside `sealed`, all text is masked.
CREATE TABLE arrivals (
    id bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
    message_id bigint NOT NULL REFERENCES messages,
    queue_id integer NOT NULL,
    sqs_message_id text NOT NULL,
    -- Other ids by which a log may name it.
    aliases text[] NOT NULL,
    -- As it would be without merges.
    class_id bigint NOT NULL,
    arrived_at timestamptz NOT NULL DEFAULT now(),
    -- 0 once the bytes have expired or been erased.
    key_id smallint NOT NULL,
    sealed bytea NOT NULL,
    source_arn text,
    format text NOT NULL,
    -- Where the message says it should go back to. It is only the sender's word.
    claimed_destination text,
    -- The slugs of what a plan has to tell about it.
    remarks text[] NOT NULL,
    -- When it was first sent, if SQS says.
    sent_at timestamptz,
    -- Tells the body again after AWS has redriven it under a new id.
    payload_digest bytea NOT NULL,
    -- A keyed digest of the message group id, which its sender chose.
    group_digest bytea,
    -- What each way of replaying would send. Null where an envelope holds no original.
    verbatim_digest bytea NOT NULL,
    verbatim_size integer NOT NULL,
    original_digest bytea,
    original_size integer,
    -- Whether it carries an error, or one was reported for it.
    has_error boolean NOT NULL,
    preview text NOT NULL,
    -- [{"pointer", "value"}]
    business_keys jsonb NOT NULL,
    -- NAME=VALUE, for its version, source, kind and short fields.
    facets text[] NOT NULL,
    -- Hashes of the search terms of the masked text.
    terms bigint[] NOT NULL,
    CONSTRAINT arrival_is_taken_in_once UNIQUE (sqs_message_id, queue_id)
);
-- A message of about a kilobyte stays in its row, and only `facets` is worth compressing.
ALTER TABLE arrivals ALTER sealed SET STORAGE EXTERNAL, SET (toast_tuple_target = 2700);
CREATE INDEX ON arrivals (message_id, id);
CREATE INDEX ON arrivals (key_id);
CREATE INDEX ON arrivals USING gin (terms);
CREATE INDEX ON arrivals USING gin (aliases) WITH (fastupdate = off) WHERE aliases <> '{}';

-- The arrival that decides a message's class: its latest with an error, else its first.
CREATE FUNCTION telling_arrival(message bigint) RETURNS bigint LANGUAGE sql STABLE
RETURN coalesce((SELECT max(id) FROM arrivals WHERE message_id = message AND has_error), message);

-- Under `copy` intake, the arrivals that Nixie has left in SQS. A partial sweep leaves some unseen.
CREATE TYPE copy_state AS ENUM ('present', 'unseen', 'vanished');
CREATE TABLE copies (
    arrival_id bigint PRIMARY KEY REFERENCES arrivals,
    message_id bigint NOT NULL,
    queue_id integer NOT NULL,
    state copy_state NOT NULL DEFAULT 'present'
);
CREATE INDEX ON copies (message_id);
CREATE INDEX ON copies (queue_id);

-- The arrival of a message that SQS may still hold.
CREATE FUNCTION copy_of(message bigint) RETURNS bigint LANGUAGE sql STABLE
RETURN (SELECT max(arrival_id) FROM copies WHERE message_id = message AND state <> 'vanished');

CREATE FUNCTION has_vanished(message bigint) RETURNS boolean LANGUAGE sql STABLE
RETURN (SELECT coalesce(bool_and(state = 'vanished'), false) FROM copies WHERE message_id = message);

CREATE TABLE key_lists (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queue_id integer NOT NULL REFERENCES queues,
    pointer text NOT NULL,
    -- Null until the whole upload has been read.
    report jsonb
);

CREATE TABLE listed_keys (
    list_id bigint NOT NULL REFERENCES key_lists ON DELETE CASCADE,
    key text NOT NULL,
    position bigint NOT NULL,
    matched boolean NOT NULL DEFAULT false,
    PRIMARY KEY (list_id, key)
);
CREATE INDEX ON listed_keys (list_id, position) WHERE NOT matched;

CREATE FUNCTION key_values(keys jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE
RETURN jsonb_path_query_array(keys, '$[*].value');

CREATE FUNCTION key_at(keys jsonb, pointer text) RETURNS text LANGUAGE sql STABLE
RETURN jsonb_path_query_first(keys, '$[*] ? (@.pointer == $p).value', jsonb_build_object('p', pointer)) #>> '{}';

CREATE FUNCTION is_listed(message bigint, list bigint) RETURNS boolean LANGUAGE sql STABLE STRICT
RETURN EXISTS (
    SELECT FROM listed_keys WHERE list_id = list AND key = (
        SELECT key_at(a.business_keys, l.pointer) FROM arrivals a, key_lists l WHERE a.id = message AND l.id = list
    )
);

CREATE TABLE notes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    class_id bigint CONSTRAINT note_class_exists REFERENCES classes,
    message_id bigint CONSTRAINT note_message_exists REFERENCES messages,
    author_id bigint NOT NULL REFERENCES accounts,
    text text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    CONSTRAINT note_has_one_subject CHECK (num_nonnulls(class_id, message_id) = 1)
);
CREATE INDEX ON notes (class_id, id) WHERE class_id IS NOT NULL;
CREATE INDEX ON notes (message_id, id) WHERE message_id IS NOT NULL;

-- What a note said before each correction.
CREATE TABLE earlier_notes (
    note_id bigint NOT NULL REFERENCES notes,
    corrected_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    text text NOT NULL,
    PRIMARY KEY (note_id, corrected_at)
);

-- A class's notes follow its messages into other classes.
CREATE TABLE inherited_notes (
    class_id bigint NOT NULL REFERENCES classes,
    note_id bigint NOT NULL REFERENCES notes,
    PRIMARY KEY (class_id, note_id)
);

CREATE FUNCTION notes_of_class(class bigint) RETURNS SETOF bigint LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH family AS (SELECT class AS id UNION ALL SELECT id FROM classes WHERE root_id = class)
    SELECT n.id FROM family JOIN notes n ON n.class_id = family.id
    UNION SELECT note_id FROM family JOIN inherited_notes n ON n.class_id = family.id;
END;

-- The messages that one audit event, such as a discard, was about.
CREATE TABLE message_events (
    message_id bigint NOT NULL REFERENCES messages,
    seq bigint NOT NULL,
    PRIMARY KEY (message_id, seq)
);
CREATE INDEX ON message_events (seq, message_id);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON message_events EXECUTE FUNCTION refuse_change();

-- Counts follow messages in the same transaction, so no page has to count rows.
CREATE TYPE count_change AS (class_id bigint, state message_state, change bigint, failures bigint, first_at timestamptz, last_at timestamptz);

CREATE FUNCTION count_messages() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    changes count_change[] := ARRAY(
        SELECT (class_id, state, count(*), sum(1 + returns), min(arrived_at), max(arrived_at))::count_change FROM after GROUP BY class_id, state
    );
BEGIN
    IF TG_OP = 'UPDATE' THEN
        changes := changes || ARRAY(
            SELECT (class_id, state, -count(*), -sum(1 + returns), NULL, NULL)::count_change FROM before GROUP BY class_id, state
        );
    END IF;
    WITH by_class AS (
        SELECT class_id, min(first_at) AS first_at, max(last_at) AS last_at, sum(failures) AS failures,
            sum(change * (state = 'parked')::int) AS parked,
            sum(change * (state = 'reserved')::int) AS reserved,
            sum(change * (state = 'replayed')::int) AS replayed,
            sum(change * (state = 'in_doubt')::int) AS in_doubt,
            sum(change * (state = 'discarded')::int) AS discarded
        FROM unnest(changes) GROUP BY class_id
    ), counted AS (
        UPDATE classes c SET
            first_seen = least(c.first_seen, d.first_at), last_seen = greatest(c.last_seen, d.last_at),
            parked = c.parked + d.parked, reserved = c.reserved + d.reserved,
            replayed = c.replayed + d.replayed, in_doubt = c.in_doubt + d.in_doubt,
            discarded = c.discarded + d.discarded, failures = c.failures + d.failures
        FROM by_class d WHERE c.id = d.class_id
        RETURNING c.queue_id, d.*
    )
    UPDATE queues q SET
        parked = q.parked + d.parked, reserved = q.reserved + d.reserved,
        replayed = q.replayed + d.replayed, in_doubt = q.in_doubt + d.in_doubt,
        discarded = q.discarded + d.discarded
    FROM (
        SELECT queue_id, sum(parked) AS parked, sum(reserved) AS reserved, sum(replayed) AS replayed,
            sum(in_doubt) AS in_doubt, sum(discarded) AS discarded
        FROM counted GROUP BY queue_id
    ) d
    WHERE q.id = d.queue_id;
    RETURN NULL;
END $$;

CREATE TRIGGER count_new AFTER INSERT ON messages REFERENCING NEW TABLE AS after
    FOR EACH STATEMENT EXECUTE FUNCTION count_messages();
CREATE TRIGGER count_changed AFTER UPDATE ON messages REFERENCING OLD TABLE AS before NEW TABLE AS after
    FOR EACH STATEMENT EXECUTE FUNCTION count_messages();
