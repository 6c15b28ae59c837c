-- A large plan is written in chunks, by whoever holds its lease. Until the last, its replay is
-- `preparing`. A replay whose plan was never finished has an empty digest.
ALTER TYPE replay_state ADD VALUE 'preparing' BEFORE 'pending';

-- How many of its sends were written while it was preparing.
ALTER TABLE replays ADD prepared bigint NOT NULL DEFAULT 0;

-- How its requester was recognised, for the audit event that follows the last chunk.
ALTER TABLE replays ADD credential text;

-- The sends that a preparing replay has yet to write, in the order of `id`. Each array has an item
-- for each message.
CREATE TABLE plan_parts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- Null only inside the transaction that adds the part, until that locks the queue.
    replay_id bigint REFERENCES replays,
    stage integer NOT NULL,
    messages bigint[] NOT NULL,
    destinations integer[] NOT NULL,
    edits bigint[] NOT NULL,
    -- How often its messages had come back when they were drafted, in all.
    returns bigint NOT NULL
);
CREATE INDEX ON plan_parts (replay_id, id);

-- As text, because a transaction cannot use a value that it has added.
CREATE OR REPLACE FUNCTION has_new_outcome(r replays) RETURNS boolean LANGUAGE sql STABLE
RETURN r.state::text <> 'preparing'
    AND r.state <> coalesce((SELECT state FROM seen_outcomes WHERE replay_id = r.id), 'pending');

-- Large stages that have ended, and whose outcomes a worker has yet to put in the audit trail.
CREATE TABLE unrecorded_stages (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    replay_id bigint NOT NULL REFERENCES replays,
    stage integer NOT NULL,
    verdict verdict
);
CREATE INDEX ON unrecorded_stages (replay_id, id);

-- Checking these took half the time of writing a send. One is only ever made from the rows of its
-- replay and message, and the keys of `stages` and `arrivals` keep those from being deleted.
ALTER TABLE sends DROP CONSTRAINT sends_replay_id_fkey, DROP CONSTRAINT sends_message_id_fkey;

-- As it was, with two foreign keys fewer to wait for.
CREATE OR REPLACE FUNCTION identity_now() RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    parts jsonb := jsonb_build_object(
        'database', (SELECT oid::text FROM pg_database WHERE datname = current_database()),
        'tables', 'database_identity'::regclass::oid::text,
        'started', extract(epoch FROM pg_postmaster_start_time())::text
    );
BEGIN
    -- A dump makes triggers and foreign keys last.
    IF (SELECT count(*) FROM pg_trigger WHERE tgrelid IN ('sends'::regclass, 'messages'::regclass) AND NOT tgisinternal) < 3
        OR (SELECT count(*) FROM pg_constraint WHERE conrelid IN ('sends'::regclass, 'replays'::regclass) AND contype = 'f') < 5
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
