-- The region and role, as last configured, so that a queue which has left the config can still be replayed.
ALTER TABLE queues ADD place jsonb NOT NULL DEFAULT '{}';

ALTER TABLE intake_health
    ADD failing_since timestamptz,
    -- Under `copy`: why the last sweep failed, which holds until another is over.
    ADD sweep_problem text,
    -- Under `copy`: the earliest that SQS can drop a message it holds.
    ADD expires_at timestamptz;

-- When a queue's oldest message in this state first arrived.
CREATE FUNCTION oldest_arrival(queue integer, wanted message_state) RETURNS timestamptz LANGUAGE sql STABLE
RETURN (SELECT arrived_at FROM arrivals WHERE id = (
    SELECT id FROM messages WHERE (queue_id, state, id) > (queue, wanted, 0) AND queue_id = queue AND state = wanted
    ORDER BY queue_id, state, id LIMIT 1
));

CREATE TABLE checkup (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- Set while one is wanted. Once a process has begun it, when another may take over.
    due_at timestamptz,
    checked_at timestamptz,
    queues bigint NOT NULL DEFAULT 0,
    findings bigint NOT NULL DEFAULT 0,
    pairs jsonb NOT NULL DEFAULT '[]'
);
INSERT INTO checkup DEFAULT VALUES;

-- Of the latest checkup, worst first.
CREATE TABLE findings (
    position bigint PRIMARY KEY,
    finding jsonb NOT NULL
);

CREATE TYPE alert_kind AS ENUM (
    'first_message', 'new_class', 'depth', 'oldest_age', 'came_back', 'near_expiry', 'stalled_intake',
    'approval_waiting', 'replay_halted', 'replay_paused', 'in_doubt', 'break_glass', 'checkpoint', 'trail_changed', 'test'
);

CREATE TABLE alerts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key text NOT NULL DEFAULT gen_random_uuid(),
    queue_id integer REFERENCES queues,
    kind alert_kind NOT NULL,
    -- The class or replay that it is about, or 0.
    subject bigint NOT NULL,
    summary text NOT NULL,
    detail text,
    path text NOT NULL,
    fired_at timestamptz NOT NULL DEFAULT now(),
    -- When its condition was last seen to hold.
    held_at timestamptz NOT NULL DEFAULT now(),
    resolved_at timestamptz
);
CREATE UNIQUE INDEX alert_fires_once ON alerts (queue_id, kind, subject) WHERE resolved_at IS NULL AND kind <> 'new_class';
CREATE INDEX ON alerts (id) WHERE resolved_at IS NULL;
CREATE INDEX ON alerts (queue_id, fired_at) WHERE kind IN ('first_message', 'new_class');

-- The alert that told of a failing class.
CREATE TABLE announced_classes (
    class_id bigint PRIMARY KEY,
    alert_id bigint NOT NULL REFERENCES alerts
);
CREATE INDEX ON announced_classes (alert_id);

-- The outbox. A route is told that an alert fired, and only then that it resolved.
CREATE TABLE deliveries (
    alert_id bigint NOT NULL REFERENCES alerts,
    route text NOT NULL,
    told_firing boolean NOT NULL DEFAULT false,
    told_resolved boolean NOT NULL DEFAULT false,
    -- The next try, or the end of the one under way. Null once there is no more to tell, or it was given up.
    due_at timestamptz DEFAULT now(),
    failures integer NOT NULL DEFAULT 0,
    problem text,
    PRIMARY KEY (alert_id, route)
);
CREATE INDEX ON deliveries (route, alert_id) WHERE due_at IS NOT NULL;

CREATE TABLE drills (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queue_id integer NOT NULL REFERENCES queues,
    started_at timestamptz NOT NULL DEFAULT now(),
    watch_until timestamptz NOT NULL,
    -- What was to be sent and where, what SQS said to it, and what has arrived since.
    plan jsonb NOT NULL,
    sent jsonb,
    seen jsonb NOT NULL,
    -- Null once it is over.
    due_at timestamptz,
    observations jsonb NOT NULL DEFAULT '[]'
);
CREATE UNIQUE INDEX queue_has_one_drill ON drills (queue_id) WHERE due_at IS NOT NULL;
