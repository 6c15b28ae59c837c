-- A large plan is written in chunks. Until the last, its replay is `preparing`, under the lease of
-- the process that took the request. A replay whose plan was never finished has an empty digest.
ALTER TYPE replay_state ADD VALUE 'preparing' BEFORE 'pending';

-- How many of its sends were written while it was preparing.
ALTER TABLE replays ADD prepared bigint NOT NULL DEFAULT 0;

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
