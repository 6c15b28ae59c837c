-- The forms and API calls of the last hour, so that a repeat gets the first one's answer and does not act.
CREATE TABLE submissions (
    -- Keyed, because what was submitted may hold a password.
    digest bytea PRIMARY KEY,
    began_at timestamptz NOT NULL DEFAULT now(),
    -- Sealed. Null while the first is under way, and empty if it has no answer to give.
    answer bytea,
    key_id smallint NOT NULL DEFAULT 0
);
CREATE INDEX ON submissions (began_at);
