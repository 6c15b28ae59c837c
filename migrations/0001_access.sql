-- The keys that this database's payloads are sealed under, known by a digest and never by value.
CREATE TABLE secret_keys (
    id smallint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    fingerprint bytea NOT NULL UNIQUE,
    added_at timestamptz NOT NULL DEFAULT now()
);

CREATE TYPE account_role AS ENUM ('viewer', 'triager', 'approver', 'auditor', 'admin');

CREATE TABLE accounts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    password_hash text NOT NULL,
    roles account_role[] NOT NULL,
    disabled boolean NOT NULL DEFAULT false,
    -- A session holds the epoch it began in. Raising it ends every session for good.
    session_epoch integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX account_name_is_unique ON accounts (lower(name));

CREATE TABLE api_tokens (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account_id bigint NOT NULL REFERENCES accounts,
    hash bytea NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX ON api_tokens (account_id, id);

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
