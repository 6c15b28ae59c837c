-- Nixie now changes a message together with its send, in one statement. The trigger on sends only counts.
DROP TRIGGER follow ON sends;
DROP FUNCTION follow_sends;

CREATE FUNCTION count_sends() RETURNS trigger LANGUAGE plpgsql AS $$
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
    WHERE s.replay_id = d.replay_id AND s.number = d.stage;
    RETURN NULL;
END $$;

CREATE TRIGGER count_changed AFTER UPDATE ON sends REFERENCING OLD TABLE AS before NEW TABLE AS after
FOR EACH STATEMENT EXECUTE FUNCTION count_sends();

ALTER TYPE picker RENAME TO message_filter;
ALTER FUNCTION telling_arrival RENAME TO deciding_arrival;

-- Rows on their way in. The engine has a struct for each, with the same fields in the same order.

-- The columns of an arrival that follow from reading it, and so can change when it is read again.
CREATE TYPE arrival_reading AS (
    id bigint,
    class_id bigint,
    has_error boolean,
    format text,
    preview text,
    claimed_destination text,
    original_digest bytea,
    original_size integer,
    aliases text[],
    remarks text[],
    business_keys jsonb,
    hidden_keys jsonb,
    facets text[],
    terms bigint[]
);

-- The columns of an arrival that are fixed when SQS hands it over.
CREATE TYPE new_arrival AS (
    message_id bigint,
    sqs_message_id text,
    key_id smallint,
    sealed bytea,
    source_arn text,
    group_digest bytea,
    payload_digest bytea,
    verbatim_digest bytea,
    verbatim_size integer,
    sent_at timestamptz,
    failing_since timestamptz
);

CREATE TYPE new_class AS (
    queue_id integer,
    fingerprint text,
    title text,
    format text,
    has_error boolean,
    permanent boolean,
    looks_like text,
    rule_id bigint,
    seen_at timestamptz
);

CREATE TYPE new_failure AS (
    message_id text,
    queue_id integer,
    confined boolean,
    is_invocation boolean,
    error_type text,
    error_text text,
    stack text,
    context text,
    digest bytea,
    failed_at timestamptz
);
