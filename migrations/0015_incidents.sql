ALTER TYPE alert_kind ADD VALUE 'surge';
ALTER TYPE alert_kind ADD VALUE 'backlog';

-- How many of a class's waiting messages no snooze or resolution covers. Above 0 in the Open tab, and only there.
CREATE FUNCTION failing_in(c classes) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN CASE WHEN (c).status IN ('open', 'came_back') THEN (c).open ELSE (c).moved_in END;

-- An alert's own summary, detail and path are now its latest. `ending` is how an incident says that it is over.
ALTER TABLE alerts ADD ending text;

CREATE TYPE urgency AS ENUM ('urgent', 'calm', 'relief');

-- What an alert has said, from number 1 when it fired. It holds only Nixie's own words, so nothing here is erased.
CREATE TABLE alert_updates (
    alert_id bigint NOT NULL REFERENCES alerts,
    number integer NOT NULL,
    at timestamptz NOT NULL DEFAULT now(),
    -- A route hears of it if it hears any of these.
    kinds alert_kind[] NOT NULL,
    urgency urgency NOT NULL,
    summary text NOT NULL,
    PRIMARY KEY (alert_id, number)
);
INSERT INTO alert_updates SELECT id, 1, fired_at, ARRAY[kind], 'urgent', summary FROM alerts;

-- The latest update that the route is to hear, and that it has heard.
ALTER TABLE deliveries ADD due_update integer NOT NULL DEFAULT 1, ADD told_update integer NOT NULL DEFAULT 0;
UPDATE deliveries SET told_update = 1 WHERE told_firing;
ALTER TABLE deliveries DROP told_firing;
ALTER TABLE deliveries ADD told_firing boolean NOT NULL GENERATED ALWAYS AS (told_update >= due_update) STORED;

-- Each queue's `Tracker`.
CREATE TABLE trackers (
    queue_id integer PRIMARY KEY REFERENCES queues,
    state jsonb NOT NULL
);

-- A tracker starts from what has been told already, and from the last week's rate.
INSERT INTO trackers
SELECT q.id, jsonb_strip_nulls(jsonb_build_object(
    'taken_in', parked + reserved + replayed + in_doubt + discarded,
    'has_caught_up', true,
    'waiting', (SELECT jsonb_object_agg(id, open) FROM classes WHERE queue_id = q.id AND open > 0),
    'said_failing', parked + reserved + in_doubt,
    'remind_at', extract(EPOCH FROM now() + interval '24 hours')::bigint,
    'last_incident', (SELECT max(id) FROM alerts),
    'history', (
        SELECT jsonb_object_agg(hour, messages) FROM (
            SELECT extract(EPOCH FROM minute)::bigint / 3600, sum(arrivals) FROM arrival_counts
            WHERE class_id = 0 AND queue_id = q.id AND minute > now() - interval '170 hours' GROUP BY 1
        ) AS hours (hour, messages)
    ),
    'incidents', (
        SELECT jsonb_agg(jsonb_build_object(
            'id', id, 'kind', kind, 'opened_at', extract(EPOCH FROM fired_at)::bigint, 'is_calm', false
        ) ORDER BY id)
        FROM alerts WHERE queue_id = q.id AND resolved_at IS NULL AND kind IN ('first_message', 'new_class', 'came_back')
    ),
    'classes', (
        SELECT jsonb_object_agg(c.id, jsonb_build_object('incident', alert_id, 'came_back', came_back) ORDER BY came_back)
        FROM (
            SELECT class_id, alert_id, false FROM announced_classes
            UNION ALL
            SELECT subject, id, true FROM alerts WHERE kind = 'came_back' AND resolved_at IS NULL
        ) AS told (class_id, alert_id, came_back)
        JOIN classes c ON c.id = told.class_id WHERE c.queue_id = q.id
    )
))
FROM queues q;

-- An incident's subject is its number in its queue.
DROP INDEX alert_fires_once, alerts_queue_id_fired_at_idx;
UPDATE alerts SET subject = id WHERE kind IN ('first_message', 'new_class', 'came_back');
CREATE UNIQUE INDEX alert_fires_once ON alerts (queue_id, kind, subject) WHERE resolved_at IS NULL;
DROP TABLE announced_classes;
