-- Of a queue's rules, the oldest that matches a message gives it its class.
CREATE TABLE rules (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queue_id integer NOT NULL REFERENCES queues,
    title text NOT NULL,
    conditions jsonb NOT NULL,
    author_id bigint NOT NULL REFERENCES accounts,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON rules (queue_id, id);

-- The latest pass over a queue's stored messages, newest first.
CREATE TABLE regroupings (
    queue_id integer PRIMARY KEY REFERENCES queues,
    -- The messages below this id are still to be read.
    reached bigint NOT NULL,
    total bigint NOT NULL,
    done bigint NOT NULL DEFAULT 0,
    moved bigint NOT NULL DEFAULT 0,
    finished_at timestamptz
);

-- The latest error that a consumer logged or reported for an id. All text is masked.
CREATE TABLE failures (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    message_id text NOT NULL,
    -- Known where the report or its log group says.
    queue_id integer REFERENCES queues,
    -- Its reporter has no say in other queues.
    confined boolean NOT NULL DEFAULT false,
    -- The id is a Lambda invocation's, which need not have had a message at all.
    is_invocation boolean NOT NULL,
    error_type text,
    error_text text,
    stack text,
    context text,
    -- Of the report as it came, so that reading a log twice changes nothing.
    digest bytea NOT NULL,
    failed_at timestamptz NOT NULL,
    reported_at timestamptz NOT NULL DEFAULT now(),
    -- Until the stored messages have been searched for it.
    pending boolean NOT NULL DEFAULT true,
    matched boolean NOT NULL DEFAULT false,
    UNIQUE NULLS NOT DISTINCT (message_id, queue_id)
);
CREATE INDEX ON failures (id) WHERE pending;
CREATE INDEX ON failures (id) WHERE NOT matched;

CREATE INDEX ON failures (reported_at) WHERE NOT matched;

CREATE FUNCTION messages_named_by(failure failures) RETURNS SETOF bigint LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT message_id FROM arrivals WHERE sqs_message_id = failure.message_id AND (NOT failure.confined OR queue_id = failure.queue_id)
    UNION ALL SELECT message_id FROM arrivals
    WHERE aliases @> ARRAY[failure.message_id] AND aliases <> '{}' AND (queue_id = failure.queue_id) IS NOT FALSE;
END;

-- How far a CloudWatch log group has been read. Its past has a row of its own, so that it never delays the present.
CREATE TABLE log_cursors (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queue_id integer NOT NULL REFERENCES queues,
    log_group text NOT NULL,
    is_past boolean NOT NULL,
    -- The window in hand, in Unix milliseconds, and the time of the last event read from it.
    from_ms bigint NOT NULL,
    until_ms bigint NOT NULL,
    reached_ms bigint NOT NULL,
    token text,
    -- Null once the past has been read.
    due_at timestamptz DEFAULT now(),
    asked_at timestamptz,
    setbacks integer NOT NULL DEFAULT 0,
    problem text,
    UNIQUE (queue_id, log_group, is_past)
);

CREATE FUNCTION now_ms() RETURNS bigint LANGUAGE sql STABLE RETURN (extract(epoch FROM now()) * 1000)::bigint;
