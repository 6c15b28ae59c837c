CREATE TABLE audit_events (
    seq bigint PRIMARY KEY,
    at timestamptz NOT NULL,
    actor text NOT NULL,
    credential text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    queue text,
    -- JSON, kept as text because the hash covers its exact bytes.
    detail text NOT NULL,
    reason_digest bytea,
    -- Keeps an event from being guessed where only its digest is shown.
    salt bytea NOT NULL,
    hash bytea NOT NULL
);
CREATE INDEX ON audit_events (subject, seq);
CREATE INDEX ON audit_events (lower(actor), seq);
CREATE INDEX ON audit_events (action, seq);
CREATE INDEX ON audit_events (queue, seq);
CREATE INDEX ON audit_events (at);

-- Free text stands beside the chain, so that no hash depends on more than its digest.
CREATE TABLE audit_reasons (
    seq bigint PRIMARY KEY,
    salt bytea NOT NULL,
    text text NOT NULL
);

-- The newest link. Locking this one row orders all appends.
CREATE TABLE audit_head (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    seq bigint NOT NULL,
    hash bytea NOT NULL
);
INSERT INTO audit_head (seq, hash) VALUES (0, '');

-- Each send of a stage as it stood at the stage's event, which has the list's number and its digest.
CREATE SEQUENCE outcome_lists;
CREATE TABLE stage_outcomes (
    list bigint NOT NULL,
    message_id bigint NOT NULL,
    state text NOT NULL,
    sqs_message_id text,
    content_digest bytea NOT NULL,
    PRIMARY KEY (list, message_id)
);

CREATE TABLE audit_checkpoints (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    checkpoint jsonb NOT NULL
);

-- The latest verification of the whole trail that Nixie made in order to sign it.
CREATE TABLE audit_check (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- The next is due an interval after this, unless another process has just claimed it.
    waiting_since timestamptz NOT NULL DEFAULT now(),
    claimed_at timestamptz NOT NULL DEFAULT '-infinity',
    verified_at timestamptz,
    flaw jsonb,
    -- The last checkpoint that went to the log and the alert routes.
    announced bigint NOT NULL DEFAULT 0
);
INSERT INTO audit_check DEFAULT VALUES;

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE insufficient_privilege USING MESSAGE = format('the audit trail is append-only: %s on %s is refused', TG_OP, TG_TABLE_NAME);
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_events EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON stage_outcomes EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_checkpoints EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON audit_reasons EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON audit_head EXECUTE FUNCTION refuse_change();
CREATE TRIGGER only_forward BEFORE UPDATE ON audit_head FOR EACH ROW WHEN (NEW.seq <> OLD.seq + 1) EXECUTE FUNCTION refuse_change();

-- A reason goes only with the erasure that has just named it.
CREATE FUNCTION refuse_unless_erased() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (
        SELECT seq FROM gone EXCEPT SELECT jsonb_array_elements_text(detail::jsonb -> 'reasons')::bigint
        FROM audit_events JOIN audit_head USING (seq) WHERE action = 'message.erase'
    ) THEN
        RAISE insufficient_privilege USING MESSAGE = 'the audit trail is append-only: only an erasure removes a reason';
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER only_erased AFTER DELETE ON audit_reasons REFERENCING OLD TABLE AS gone EXECUTE FUNCTION refuse_unless_erased();
