-- Two functions want the first or last messages of one queue or class in one state. Given `=`, Postgres may take
-- them from the primary key or the index on (state, id), and read past the messages of every other queue or class.
-- Only the index that starts with the queue or the class can serve these row comparisons in this order.

-- When a queue's oldest message in this state first arrived.
CREATE OR REPLACE FUNCTION oldest_arrival(queue integer, wanted message_state) RETURNS timestamptz LANGUAGE sql STABLE
RETURN (
    SELECT arrived_at FROM arrivals WHERE id = (
        SELECT id FROM messages
        WHERE (queue_id, state) >= (queue, wanted) AND (queue_id, state) <= (queue, wanted)
        ORDER BY queue_id, state, id
        LIMIT 1
    )
);

-- The deciding arrivals of a class's newest messages.
CREATE OR REPLACE FUNCTION sample_of(class bigint, size bigint) RETURNS SETOF arrivals LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH newest AS (
        SELECT m.id, m.returns
        FROM unnest(enum_range(NULL::message_state)) AS wanted (state), LATERAL (
            SELECT id, returns FROM messages
            WHERE (class_id, state) >= (class, wanted.state) AND (class_id, state) <= (class, wanted.state)
            ORDER BY class_id DESC, state DESC, id DESC
            LIMIT size
        ) m
        ORDER BY m.id DESC
        LIMIT size
    )
    -- LIMIT keeps it one lookup for each message. As a join, Postgres may read all arrivals for a few hundred.
    SELECT a.* FROM newest m, LATERAL (
        SELECT * FROM arrivals WHERE id = CASE WHEN m.returns = 0 THEN m.id ELSE deciding_arrival(m.id) END LIMIT 1
    ) a;
END;

-- As it was, with the case of a failure that has no queue spelled out.
CREATE OR REPLACE FUNCTION messages_named_by(failure failures) RETURNS SETOF bigint LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT message_id FROM arrivals
    WHERE sqs_message_id = failure.message_id AND (NOT failure.confined OR queue_id = failure.queue_id)
    UNION ALL
    SELECT message_id FROM arrivals
    WHERE aliases @> ARRAY[failure.message_id] AND aliases <> '{}'
        AND (failure.queue_id IS NULL OR queue_id = failure.queue_id);
END;
