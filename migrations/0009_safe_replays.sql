-- Verdicts ------------------------------------------------------------------------------------------------------

ALTER TABLE stages
    DROP worked_off,
    -- For each destination, what has been seen of it since just before the stage's first send.
    ADD progress jsonb,
    ADD waiting_for text,
    -- How many of its messages a consumer has logged or reported a failure for.
    ADD failing bigint NOT NULL DEFAULT 0;

-- Since when intake has worked without a break.
ALTER TABLE intake_health ADD watching_since timestamptz NOT NULL DEFAULT now();

ALTER TABLE arrivals
    -- When its consumer first had it, or else when it was sent there.
    ADD failing_since timestamptz,
    -- Whether intake has worked ever since. If not, it may have been dead-lettered long before it arrived.
    ADD was_watched boolean NOT NULL DEFAULT false,
    -- By pointer, a keyed digest of each business key that masking hides.
    ADD hidden_keys jsonb;

-- Plans ---------------------------------------------------------------------------------------------------------

ALTER TABLE messages ADD group_digest bytea;
UPDATE messages m SET group_digest = a.group_digest FROM arrivals a WHERE a.id = m.id AND a.group_digest IS NOT NULL;
CREATE INDEX ON messages (queue_id, group_digest, state, id)
    WHERE group_digest IS NOT NULL AND state IN ('parked', 'reserved', 'in_doubt');

-- The nearest earlier message of the same group that is in one of these states, which must be open ones.
CREATE FUNCTION ahead_in_group(m messages, states message_state[]) RETURNS bigint LANGUAGE sql STABLE STRICT
RETURN (
    SELECT max(nearest.id) FROM unnest(states) AS wanted (state), LATERAL (
        SELECT id FROM messages
        WHERE queue_id = m.queue_id AND group_digest = m.group_digest AND state = wanted.state AND id < m.id
          AND state IN ('parked', 'reserved', 'in_doubt')
        ORDER BY id DESC LIMIT 1
    ) nearest
);

-- The same digest as in `hidden_keys`. Lists from before this migration have none, and hold `[masked]` in place of
-- any key that looked like a secret.
ALTER TABLE listed_keys ADD digest text;
CREATE INDEX ON listed_keys (list_id, digest) WHERE digest IS NOT NULL;
ALTER TABLE key_lists ADD has_digests boolean NOT NULL DEFAULT false;
ALTER TABLE key_lists ALTER has_digests SET DEFAULT true;

-- A list's entry for one of an arrival's business keys.
CREATE FUNCTION listed_as(shown jsonb, hidden jsonb, list bigint, pointer text) RETURNS text LANGUAGE sql STABLE
RETURN CASE
    WHEN hidden ? pointer THEN (SELECT key FROM listed_keys WHERE list_id = list AND digest = hidden ->> pointer)
    ELSE (SELECT key FROM listed_keys WHERE list_id = list AND key = key_at(shown, pointer))
END;

-- What a spreadsheet or a person leaves of a key.
CREATE FUNCTION folded(key text) RETURNS text LANGUAGE sql IMMUTABLE RETURN ltrim(lower(key), '0');
CREATE INDEX ON listed_keys (list_id, folded(key)) WHERE NOT matched;

-- Whether a key that the list does not have is surely not meant by any entry.
CREATE FUNCTION can_be_checked(shown jsonb, hidden jsonb, list key_lists) RETURNS boolean LANGUAGE sql STABLE
RETURN (
    SELECT CASE
        WHEN hidden ? list.pointer THEN list.has_digests
        WHEN own IS NULL THEN false
        -- An older list may have masked any key with as many digits as a card.
        WHEN NOT list.has_digests AND own ~ '([0-9][ -]?){13}'
            THEN NOT EXISTS (SELECT FROM listed_keys WHERE list_id = list.id AND key = '[masked]')
        ELSE NOT EXISTS (SELECT FROM listed_keys WHERE list_id = list.id AND folded(key) = folded(own) AND NOT matched)
    END FROM key_at(shown, list.pointer) AS own
);

CREATE OR REPLACE FUNCTION is_listed(message bigint, list bigint) RETURNS boolean LANGUAGE sql STABLE STRICT
RETURN (
    SELECT listed_as(a.business_keys, a.hidden_keys, l.id, l.pointer) FROM arrivals a, key_lists l WHERE a.id = message AND l.id = list
) IS NOT NULL;

-- Stands for all of an arrival's business keys together. Null if it has none.
CREATE FUNCTION keys_hash(shown jsonb, hidden jsonb) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN jsonb_hash_extended(nullif(shown || coalesce(hidden, '[]'), '[]'), 0);

-- Stored messages are read again, for the keys that masking hid and for their groups.
-- That hides nothing new, so no title has to go.
ALTER TABLE regroupings ADD may_mask_more boolean NOT NULL DEFAULT true;
INSERT INTO regroupings AS latest (queue_id, reached, total, may_mask_more)
SELECT id, (SELECT max(id) + 1 FROM messages), parked + reserved + replayed + in_doubt + discarded, false FROM queues
WHERE parked + reserved + replayed + in_doubt + discarded > 0
ON CONFLICT (queue_id) DO UPDATE SET
    reached = excluded.reached, total = excluded.total, done = 0, moved = 0, finished_at = NULL,
    may_mask_more = latest.finished_at IS NULL;

-- A request form that someone has left, to add a key list. It is sealed because an edit can hold secrets.
CREATE TABLE drafts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account_id bigint NOT NULL REFERENCES accounts,
    key_id smallint NOT NULL,
    sealed bytea NOT NULL,
    saved_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON drafts (saved_at);

-- Who decides ---------------------------------------------------------------------------------------------------

CREATE TYPE standstill AS ENUM ('pause_all', 'restore');

ALTER TABLE replays
    -- Those who wrote an earlier revision or a reused edit, the first of them first. None of them may approve.
    ADD earlier_authors bigint[] NOT NULL DEFAULT '{}',
    ADD revises bigint UNIQUE REFERENCES replays,
    -- Set while it is paused for this alone. Lifting that starts it.
    ADD waits_for standstill;
CREATE INDEX ON replays (waits_for) WHERE waits_for IS NOT NULL;

CREATE FUNCTION authors_of(r replays) RETURNS bigint[] LANGUAGE sql IMMUTABLE
RETURN CASE WHEN r.requester_id = ANY(r.earlier_authors) THEN r.earlier_authors ELSE r.earlier_authors || r.requester_id END;

-- Set where the holds of several people have met in one class, so that only an approver releases it.
ALTER TABLE classes ADD hold_is_shared boolean NOT NULL DEFAULT false;

-- The queues in which no replay starts. It stands apart so that pausing waits for no queue's lock.
CREATE TABLE paused_queues (
    queue_id integer PRIMARY KEY REFERENCES queues,
    paused_by text NOT NULL
);

-- Restores ------------------------------------------------------------------------------------------------------

-- Which database this was when Nixie last looked. A restore brings the row along, to one that differs.
CREATE TABLE database_identity (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    identity jsonb,
    restored_at timestamptz
);
INSERT INTO database_identity DEFAULT VALUES;

-- Each part that this role can read. Copying a file gives it a new change time, and Postgres never writes PG_VERSION again.
CREATE FUNCTION identity_now() RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    parts jsonb := jsonb_build_object(
        'database', (SELECT oid::text FROM pg_database WHERE datname = current_database()),
        'tables', 'database_identity'::regclass::oid::text,
        'started', extract(epoch FROM pg_postmaster_start_time())::text
    );
BEGIN
    -- A dump makes triggers and foreign keys last.
    IF (SELECT count(*) FROM pg_trigger WHERE tgrelid IN ('sends'::regclass, 'messages'::regclass) AND NOT tgisinternal) < 3
        OR (SELECT count(*) FROM pg_constraint WHERE conrelid IN ('sends'::regclass, 'replays'::regclass) AND contype = 'f') < 7
    THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'the database is still being restored, or its restore failed';
    END IF;
    IF has_function_privilege('pg_control_system()', 'execute') THEN
        parts := parts || jsonb_build_object('cluster', (pg_control_system()).system_identifier::text);
    END IF;
    -- Aurora keeps no write-ahead log files.
    IF to_regproc('aurora_version') IS NULL THEN
        parts := parts || jsonb_build_object('timeline', left(pg_walfile_name(pg_current_wal_lsn()), 8));
    END IF;
    IF has_function_privilege('pg_stat_file(text)', 'execute') THEN
        parts := parts || jsonb_build_object('files', extract(epoch FROM (pg_stat_file('PG_VERSION')).change)::text);
    END IF;
    RETURN parts;
END $$;

-- Each process counts its heartbeats here, and so sees if its commits go missing.
CREATE TABLE processes (
    id bigint PRIMARY KEY,
    beat bigint NOT NULL,
    seen_at timestamptz NOT NULL DEFAULT now(),
    stopped boolean NOT NULL DEFAULT false
);
CREATE INDEX ON processes (seen_at);

ALTER TABLE queues
    -- What had arrived by then may have been sent after the backup.
    ADD restored_at timestamptz,
    -- Restores before that one which were not lifted, the latest first. Each is lifted on its own.
    ADD earlier_restores timestamptz[] NOT NULL DEFAULT '{}',
    -- Spares a search of the whole queue, once one has found nothing left to decide.
    ADD restore_is_settled boolean NOT NULL DEFAULT true;

-- The restore that put it in doubt while it was waiting.
ALTER TABLE sends ADD restored_at timestamptz;

-- Settling its send says what became of a message, and so does a later arrival. But under `copy`, SQS may still hold
-- one that the restored database never knew, and that has been sent already.
CREATE FUNCTION may_have_been_sent(m messages, restored timestamptz) RETURNS boolean LANGUAGE sql STABLE
RETURN restored IS NOT NULL
    AND (m.arrived_at <= restored OR m.returns = 0 AND EXISTS (
        SELECT FROM copies JOIN arrivals a ON a.id = arrival_id WHERE arrival_id = m.id AND a.sent_at <= restored
    ))
    AND NOT EXISTS (SELECT FROM sends WHERE message_id = m.id AND restored_at = restored AND state <> 'in_doubt');

-- When the queue's database was restored, for as long as that leaves anything for a person to decide.
CREATE FUNCTION unsettled_restore(q queues) RETURNS timestamptz LANGUAGE sql STABLE
RETURN CASE WHEN NOT q.restore_is_settled AND EXISTS (
    SELECT FROM messages m WHERE queue_id = q.id AND state IN ('parked', 'reserved', 'in_doubt') AND may_have_been_sent(m, q.restored_at)
) THEN q.restored_at END;

ALTER TYPE alert_kind ADD VALUE 'restored';
ALTER TYPE alert_kind ADD VALUE 'stored_raw';

-- These are as they were. They give whole rows, whose columns were fixed when they were made.

CREATE OR REPLACE FUNCTION selected(p picker) RETURNS SETOF messages LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM messages m
    WHERE is_within(queue_id, (p).scope)
      AND ((p).queue IS NULL OR queue_id = (p).queue)
      AND ((p).class IS NULL OR class_id = (p).class)
      AND ((p).state IS NULL OR state = (p).state)
      AND ((p).ids IS NULL OR id = ANY((p).ids))
      AND ((p).through IS NULL OR id <= (p).through)
      AND ((p).younger_seconds IS NULL OR arrived_at > now() - make_interval(secs => (p).younger_seconds))
      AND ((p).older_seconds IS NULL OR arrived_at < now() - make_interval(secs => (p).older_seconds))
      AND ((p).replay IS NULL OR id = ANY(ARRAY(SELECT message_id FROM sends WHERE replay_id = (p).replay)))
      AND ((p).key_list IS NULL OR is_listed(id, (p).key_list))
      AND ((p).words IS NULL OR (p).one_by_one OR id = ANY(ARRAY(
          SELECT message_id FROM arrivals WHERE terms @> (p).words
          UNION ALL SELECT message_id FROM sends WHERE sqs_message_id = (p).sent_as)))
      AND ((p).words IS NULL OR NOT (p).one_by_one
          OR (SELECT bool_or(terms @> (p).words) FROM arrivals WHERE message_id = m.id)
          OR id = ANY(ARRAY(SELECT message_id FROM sends WHERE sqs_message_id = (p).sent_as)))
      AND ((p).keys IS NULL OR id = ANY(ARRAY(
          SELECT message_id FROM arrivals WHERE terms && (p).keys
          UNION ALL SELECT message_id FROM arrivals WHERE sqs_message_id = ANY((p).sqs_ids)
          UNION ALL SELECT message_id FROM sends WHERE sqs_message_id = ANY((p).sqs_ids))))
      AND ((p).facet_terms IS NULL OR id = ANY(ARRAY(SELECT message_id FROM arrivals WHERE terms @> (p).facet_terms)))
      AND ((p).facets IS NULL AND (p).lacks IS NULL OR (
          SELECT facets @> coalesce((p).facets, '{}') AND ((p).lacks IS NULL OR NOT EXISTS (
              SELECT FROM unnest(facets) AS facet, unnest((p).lacks) AS field
              WHERE starts_with(split_part(facet, '=', 1) || '/', field || '/')
                 -- What is inside a masked field is unknown.
                 OR starts_with(field, facet || '/')))
          FROM arrivals WHERE id = CASE WHEN m.returns = 0 THEN m.id ELSE telling_arrival(m.id) END));
END;

CREATE OR REPLACE FUNCTION sample_of(class bigint, size bigint) RETURNS SETOF arrivals LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT a.* FROM (
        SELECT m.* FROM unnest(enum_range(NULL::message_state)) AS wanted (state), LATERAL (
            SELECT id, returns FROM messages WHERE class_id = class AND state BETWEEN wanted.state AND wanted.state
            ORDER BY state DESC, id DESC LIMIT size
        ) m ORDER BY id DESC LIMIT size
    ) m, LATERAL (
        SELECT * FROM arrivals WHERE id = CASE WHEN m.returns = 0 THEN m.id ELSE telling_arrival(m.id) END LIMIT 1
    ) a;
END;
