-- What people have said of a class outlasts a change in how its messages are read.

ALTER TABLE regroupings
    -- The queue's edition when the latest pass started.
    ADD edition integer,
    -- Since when some stored messages are as an earlier edition read them. Null once all have been read again.
    ADD outdated_since timestamptz,
    -- A hold or a rule has gained a fingerprint, which what arrived during this pass may have.
    ADD needs_another_pass boolean NOT NULL DEFAULT false;
UPDATE regroupings SET
    edition = (SELECT edition FROM queues WHERE id = queue_id),
    outdated_since = CASE WHEN finished_at IS NULL THEN now() END;
ALTER TABLE regroupings ALTER edition SET NOT NULL;

-- A new reading has moved arrivals from a class to its successor.
CREATE TABLE successions (
    class_id bigint NOT NULL REFERENCES classes,
    successor_id bigint NOT NULL REFERENCES classes,
    -- The `outdated_since` of the latest regrouping that did so.
    since timestamptz NOT NULL,
    arrivals bigint NOT NULL,
    PRIMARY KEY (class_id, successor_id)
);

-- Those that alerts have yet to take in. Rows are only added and deleted, so neither side waits for the other.
CREATE TABLE untold_successions (class_id bigint NOT NULL, successor_id bigint NOT NULL);

-- The fingerprints that its cause has had. It reaches messages with one of them that have arrived since `passed_at`.
ALTER TABLE holds ADD fingerprints text[] NOT NULL DEFAULT '{}', ADD passed_at timestamptz;

-- The fingerprints of messages that it took until they were read again. A title that was pasted into it names these too.
ALTER TABLE rules ADD fingerprints text[] NOT NULL DEFAULT '{}';

-- A regrouping has moved messages in or out, so none that arrived before this time ends its snooze or resolution.
ALTER TABLE classes ADD regrouped_at timestamptz;

-- An arrival as it is read now. The engine has a struct with the same fields in the same order.
CREATE TYPE reread_arrival AS (id bigint, fingerprint text, rule_id bigint, format text, has_error boolean);

-- An arrival's class, and the fingerprint that it would have without rules.
CREATE FUNCTION stored_cause(arrival bigint) RETURNS TABLE (class_id bigint, fingerprint text) LANGUAGE sql STABLE ROWS 1
BEGIN ATOMIC
    SELECT a.class_id, coalesce(a.ruled_out, (SELECT c.fingerprint FROM classes c WHERE c.id = a.class_id))
    FROM arrivals a WHERE a.id = arrival LIMIT 1;
END;

-- The origins that a message lacks for each hold on its cause to reach it. Under a rule, as in `origin_before_rule`.
CREATE FUNCTION origins_under_holds(known origin[], own_class bigint, ruled_out text, arrived_at timestamptz)
RETURNS origin[] LANGUAGE sql STABLE
RETURN ARRAY(
    SELECT (h.class_id, coalesce(r.created_at, max(h.held_at)), '{}')::origin
    FROM classes own
    LEFT JOIN rules r ON r.id = own.rule_id
    JOIN holds h ON coalesce(ruled_out, own.fingerprint) = ANY(h.fingerprints) AND h.passed_at <= arrived_at
    WHERE own.id = own_class AND h.class_id <> own_class
        AND own.queue_id = (SELECT queue_id FROM classes WHERE id = h.class_id)
        AND h.class_id NOT IN (SELECT o.class_id FROM unnest(known) o)
    GROUP BY h.class_id, r.created_at ORDER BY h.class_id
);

-- Until a queue's stored messages have been read again, any new one may have the cause of a class that is on hold.
CREATE FUNCTION maybe_held_among(ids bigint[]) RETURNS SETOF bigint LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH unsure AS MATERIALIZED (
        SELECT queue_id, outdated_since FROM regroupings
        WHERE outdated_since IS NOT NULL AND queue_id IN (SELECT (SELECT queue_id FROM classes WHERE id = h.class_id) FROM holds h)
    )
    SELECT m.id FROM messages m
    WHERE m.id = ANY(ids) AND EXISTS (SELECT FROM unsure)
        AND m.arrived_at >= (SELECT outdated_since FROM unsure WHERE unsure.queue_id = m.queue_id);
END;

CREATE OR REPLACE FUNCTION held_among(ids bigint[]) RETURNS SETOF bigint LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT message_id FROM holds_among(ids) UNION SELECT maybe_held_among(ids);
END;

-- A class's messages that have failed since its status was set, from `since` on. Those that a merge or a regrouping
-- brought had failed as another class.
CREATE OR REPLACE FUNCTION failed_since_status(c classes, since timestamptz) RETURNS SETOF bigint LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT m.id FROM messages m
    WHERE class_id = (c).id AND failed_at > (c).status_at AND failed_at >= since
        AND ((c).regrouped_at IS NULL OR arrived_at >= (c).regrouped_at)
        AND (own_class_id = class_id OR arrived_at > (SELECT max(l.since) FROM lineage(own_class_id) l));
END;
