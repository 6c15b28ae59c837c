CREATE TABLE audit_events (
    seq bigint PRIMARY KEY,
    at timestamptz NOT NULL,
    actor text NOT NULL,
    credential text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    -- JSON, kept as text because the hash covers its exact bytes.
    detail text NOT NULL,
    reason_digest bytea,
    hash bytea NOT NULL
);
CREATE INDEX ON audit_events (subject, seq);
CREATE INDEX ON audit_events (lower(actor), seq);
CREATE INDEX ON audit_events (action, seq);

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
