-- The newest $3 messages of queue $1 below id $2: one short scan for each state, merged.
--
-- Only the index on (queue_id, state, id) can serve these row comparisons. Given `queue_id =` and
-- `state =`, Postgres may read by id instead, through the whole table for a state that the queue
-- lacks.
SELECT m.id
FROM
    unnest(enum_range(NULL::message_state)) AS wanted (state),
    LATERAL (
        SELECT id
        FROM messages
        WHERE (queue_id, state, id) > ($1, wanted.state, 0)
            AND (queue_id, state, id) < ($1, wanted.state, $2::bigint)
        ORDER BY queue_id DESC, state DESC, id DESC
        LIMIT $3
    ) m
ORDER BY m.id DESC
LIMIT $3
