-- Each index that holds a replayed message costs every send an entry. These two are asked only about open messages.
-- IS NOT NULL keeps them from queries that do not compare the time, for which Postgres would pick them as the smaller.
DROP INDEX messages_arrived_at_idx, messages_queue_id_state_sent_at_idx;
CREATE INDEX ON messages (arrived_at) WHERE arrived_at IS NOT NULL AND state IN ('parked', 'reserved', 'in_doubt');
CREATE INDEX ON messages (queue_id, state, sent_at) WHERE sent_at IS NOT NULL AND state IN ('parked', 'reserved', 'in_doubt');

-- When a queue's oldest message in this open state was first sent.
CREATE OR REPLACE FUNCTION oldest_sent(queue integer, wanted message_state) RETURNS timestamptz LANGUAGE sql STABLE
RETURN (
    SELECT sent_at FROM messages
    WHERE queue_id = queue AND state = wanted AND state IN ('parked', 'reserved', 'in_doubt') AND sent_at > '-infinity'
    ORDER BY sent_at LIMIT 1
);

-- It is a query for each new message, and says nothing new: a message is written under the lock on its queue's row,
-- and its class keeps that row from being deleted.
ALTER TABLE messages DROP CONSTRAINT messages_queue_id_fkey;

-- A number whose sum changes when the times do. Unlike `microseconds`, it needs no arithmetic on numerics.
CREATE FUNCTION time_checksum(at timestamptz) RETURNS bigint LANGUAGE sql STABLE
RETURN (date_part('epoch', at) * 1e6::float8)::bigint;

CREATE OR REPLACE FUNCTION count_messages() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    changes count_change[];
BEGIN
    -- A wave's intent changes no message.
    IF NOT EXISTS (SELECT FROM after) THEN
        RETURN NULL;
    END IF;
    changes := ARRAY(
        SELECT (class_id, own_class_id, origins, (class_id, own_class_id)::place = ANY(unseen_in), state, count(*),
            min(failed_at), max(failed_at), sum(time_checksum(failed_at)))::count_change
        FROM after GROUP BY class_id, own_class_id, origins, unseen_in, state
    );
    IF TG_OP = 'UPDATE' THEN
        changes := changes || ARRAY(
            SELECT (class_id, own_class_id, origins, (class_id, own_class_id)::place = ANY(unseen_in), state, -count(*),
                NULL, NULL, -sum(time_checksum(failed_at)))::count_change
            FROM before GROUP BY class_id, own_class_id, origins, unseen_in, state
        );
    END IF;
    WITH by_class AS (
        SELECT class_id, min(first_at) AS first_at, max(last_at) AS last_at, sum(times) <> 0 AS has_other_times,
            sum(change * (state = 'parked')::int) AS parked,
            sum(change * (state = 'reserved')::int) AS reserved,
            sum(change * (state = 'replayed')::int) AS replayed,
            sum(change * (state = 'in_doubt')::int) AS in_doubt,
            sum(change * (state = 'discarded')::int) AS discarded,
            sum(change * (is_unseen AND state IN ('parked', 'reserved', 'in_doubt'))::int) AS moved_in
        FROM unnest(changes) GROUP BY class_id
    ), by_origin AS (
        INSERT INTO class_origins AS known
        SELECT d.class_id, o.class_id, o.left_at, o.lifted, sum(change), sum(change * (state IN ('parked', 'reserved', 'in_doubt'))::int)
        FROM unnest(changes) d, unnest(trail(origins, own_class_id)) o GROUP BY 1, 2, 3, 4
        HAVING sum(change) <> 0 OR sum(change * (state IN ('parked', 'reserved', 'in_doubt'))::int) <> 0
        ON CONFLICT (class_id, origin_id, left_at, lifted) DO UPDATE
            SET messages = known.messages + excluded.messages, open = known.open + excluded.open
    ), counted AS (
        UPDATE classes c SET
            first_seen = coalesce((SELECT at FROM first_failure(c.id) WHERE has_other_times), c.first_seen),
            last_seen = coalesce((SELECT at FROM last_failure(c.id) WHERE has_other_times), c.last_seen),
            unchecked_from = least(c.unchecked_from, CASE
                WHEN has_other_times AND c.status IN ('snoozed', 'resolved') AND d.last_at > c.status_at THEN d.first_at
            END),
            parked = c.parked + d.parked, reserved = c.reserved + d.reserved,
            replayed = c.replayed + d.replayed, in_doubt = c.in_doubt + d.in_doubt,
            discarded = c.discarded + d.discarded, moved_in = c.moved_in + d.moved_in
        FROM by_class d WHERE c.id = d.class_id
        RETURNING c.queue_id, d.*
    )
    UPDATE queues q SET
        parked = q.parked + d.parked, reserved = q.reserved + d.reserved,
        replayed = q.replayed + d.replayed, in_doubt = q.in_doubt + d.in_doubt,
        discarded = q.discarded + d.discarded
    FROM (
        SELECT queue_id, sum(parked) AS parked, sum(reserved) AS reserved, sum(replayed) AS replayed,
            sum(in_doubt) AS in_doubt, sum(discarded) AS discarded
        FROM counted GROUP BY queue_id
    ) d
    WHERE q.id = d.queue_id;
    RETURN NULL;
END $$;
