ALTER TABLE accounts
    ADD email text,
    -- Whether its single sign-on provider vouched for that address at the last sign-in.
    ADD email_from_issuer boolean NOT NULL DEFAULT false,
    -- The kinds of mail that it does not want.
    ADD mail_off text[] NOT NULL DEFAULT '{}',
    -- Why the latest try to mail that address failed.
    ADD mail_problem text;

UPDATE accounts SET email = name WHERE name ~ '^[A-Za-z0-9_+-]+(\.[A-Za-z0-9_+-]+)*@([A-Za-z0-9-]+\.)+[A-Za-z]{2,}$';

-- The last audit event that has been read for mail. Null while no process has a mail server.
CREATE TABLE mail_cursor (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    seq bigint
);
INSERT INTO mail_cursor DEFAULT VALUES;

-- Who has yet to hear of which audit event. A mail is worded when it is sent, and its row then goes.
CREATE TABLE mail_outbox (
    account_id bigint NOT NULL REFERENCES accounts,
    seq bigint NOT NULL,
    due_at timestamptz NOT NULL DEFAULT now(),
    failures integer NOT NULL DEFAULT 0,
    PRIMARY KEY (account_id, seq)
);

-- Which addresses of an e-mail route have had which notice of the alert, so that another try skips them.
ALTER TABLE deliveries ADD receipts text[] NOT NULL DEFAULT '{}';
