-- The keys that this database's payloads are sealed under, known by a digest and never by value.
CREATE TABLE secret_keys (
    id smallint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    fingerprint bytea NOT NULL UNIQUE,
    -- The key for digests, which outlasts every rotation, sealed under this one.
    lasting_key bytea NOT NULL,
    -- Of its signing key, with a digest under the lasting key, so that nobody else can add one.
    public_key text NOT NULL,
    endorsement bytea NOT NULL,
    added_at timestamptz NOT NULL DEFAULT now(),
    -- When a process last started to seal with it. The latest is the current key.
    chosen_at timestamptz
);

CREATE FUNCTION current_key() RETURNS smallint LANGUAGE sql STABLE
RETURN (SELECT id FROM secret_keys WHERE chosen_at IS NOT NULL ORDER BY chosen_at DESC LIMIT 1);

CREATE TABLE accounts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    password_hash text,
    -- Who it is to a single sign-on provider.
    issuer text,
    subject text,
    -- Each is ROLE or ROLE:QUEUE.
    roles text[] NOT NULL,
    disabled boolean NOT NULL DEFAULT false,
    signed_in_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (issuer, subject),
    CONSTRAINT account_has_one_way_in CHECK (num_nonnulls(password_hash, issuer) = 1)
);
CREATE UNIQUE INDEX account_name_is_unique ON accounts (lower(name));

CREATE TABLE api_tokens (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account_id bigint NOT NULL REFERENCES accounts,
    hash bytea NOT NULL UNIQUE,
    label text,
    -- Null for all of its account's.
    roles text[],
    -- A token that another made ends with that one.
    made_with bigint REFERENCES api_tokens ON DELETE CASCADE,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz,
    used_at timestamptz
);
CREATE INDEX ON api_tokens (account_id, id);

-- A browser's cookie counts only while its row is here.
CREATE TABLE sessions (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account_id bigint NOT NULL REFERENCES accounts,
    browser text NOT NULL,
    began_at timestamptz NOT NULL DEFAULT now(),
    used_at timestamptz NOT NULL DEFAULT now(),
    ends_at timestamptz NOT NULL
);
CREATE INDEX ON sessions (account_id, id);

CREATE TABLE sign_in_attempts (
    name_digest bytea PRIMARY KEY,
    attempts integer NOT NULL,
    last_at timestamptz NOT NULL
);

-- The layout that tower-sessions' Postgres store expects.
CREATE SCHEMA IF NOT EXISTS tower_sessions;
CREATE TABLE IF NOT EXISTS tower_sessions.session (
    id text PRIMARY KEY,
    data bytea NOT NULL,
    expiry_date timestamptz NOT NULL
);
