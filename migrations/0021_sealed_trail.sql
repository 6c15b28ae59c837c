-- Sealed letters start with their format's version. One that was removed stays empty.
UPDATE edits SET sealed = '\x01'::bytea || sealed WHERE sealed <> '';
UPDATE replays SET request = '\x01'::bytea || request WHERE request <> '';
UPDATE drafts SET sealed = '\x01'::bytea || sealed WHERE sealed <> '';
UPDATE saved_searches SET sealed = '\x01'::bytea || sealed WHERE sealed <> '';
UPDATE submissions SET answer = '\x01'::bytea || answer WHERE answer <> '';

-- Set once Nixie has started without this key, and found no text under it. Later starts need not look again.
ALTER TABLE secret_keys ADD is_retired boolean NOT NULL DEFAULT false;

-- The trail -----------------------------------------------------------------------------------------------------

ALTER TABLE audit_reasons
    -- In hex. With it, the event's `reason_digest` would confirm a guess.
    ALTER salt TYPE sealed_text USING unsealed(encode(salt, 'hex')),
    ALTER text TYPE sealed_text USING unsealed(text);

CREATE FUNCTION has_new_key(before bytea, after bytea) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN key_of(after) NOT IN (0, key_of(before));

-- A reason may only move to another key. Whether it still says the same, its digest shows.
DROP TRIGGER append_only ON audit_reasons;
CREATE TRIGGER append_only BEFORE TRUNCATE ON audit_reasons EXECUTE FUNCTION refuse_change();
CREATE TRIGGER only_resealed BEFORE UPDATE ON audit_reasons FOR EACH ROW
WHEN (NOT (NEW.seq = OLD.seq AND has_new_key(OLD.salt, NEW.salt) AND has_new_key(OLD.text, NEW.text)))
EXECUTE FUNCTION refuse_change();

-- Replays -------------------------------------------------------------------------------------------------------

ALTER TABLE replays
    ALTER reason TYPE sealed_text USING unsealed(reason),
    ALTER break_glass_reason TYPE sealed_text USING unsealed(break_glass_reason),
    ALTER status TYPE sealed_text USING unsealed(status),
    -- The exact JSON that `digest` and the trail cover, so no migration may rewrite it. `plan` is its outline, without
    -- the lists that can quote a message or an edit.
    ADD whole_plan sealed_text;

UPDATE replays SET
    whole_plan = unsealed(plan::text),
    plan = jsonb_set(plan, '{edit,steps}', '[]') || '{"remarks": [], "left_out": []}';
ALTER TABLE replays ALTER whole_plan SET NOT NULL;
DROP FUNCTION plan_digest;

ALTER TABLE stages ALTER verdict_reason TYPE sealed_text USING unsealed(verdict_reason);
ALTER TABLE sends ALTER detail TYPE sealed_text USING unsealed(detail);

-- A change that moves no count locks no stage, so key rotation, which takes no queue's lock, cannot deadlock with a wave.
CREATE OR REPLACE FUNCTION count_sends() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE stages s
    SET sending = s.sending + d.sending, sent = s.sent + d.sent, returned = s.returned + d.returned,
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
            UNION ALL
            SELECT replay_id, stage, state, -1 FROM before
        ) changes
        GROUP BY replay_id, stage
    ) d
    WHERE s.replay_id = d.replay_id AND s.number = d.stage
        AND (d.sending, d.sent, d.returned, d.in_doubt, d.not_sent) <> (0, 0, 0, 0, 0);
    RETURN NULL;
END $$;

-- Drills --------------------------------------------------------------------------------------------------------

-- These are JSON. SQS's refusal can quote the valid message, and an arrival can claim any destination.
ALTER TABLE drills
    ALTER sent TYPE sealed_text USING unsealed(sent::text),
    ALTER seen TYPE sealed_text USING unsealed(seen::text),
    ALTER observations DROP DEFAULT,
    ALTER observations TYPE sealed_text USING unsealed(observations::text);
