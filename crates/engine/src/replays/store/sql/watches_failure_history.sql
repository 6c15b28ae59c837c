-- How long the newest messages of a queue took to fail. One that waited for Nixie gives only an
-- upper bound, so only the least of those counts, and none over an hour.
--
-- Only the index on (queue_id, state, id) can serve these row comparisons. Given `queue_id =` and
-- `state =`, Postgres may read by id instead, through the whole table for a state that the queue
-- lacks.
SELECT
    clock_timestamp() AS "now!",
    greatest(
        max(seconds) FILTER (WHERE was_watched),
        min(seconds) FILTER (WHERE seconds <= 3600)
    ) AS seconds_to_fail
FROM
    unnest(enum_range(NULL::message_state)) AS wanted (state),
    LATERAL (
        SELECT id
        FROM messages
        WHERE (queue_id, state, id) > ($1, wanted.state, 0)
            AND (queue_id, state) <= ($1, wanted.state)
        ORDER BY queue_id DESC, state DESC, id DESC
        LIMIT 100
    ) m,
    LATERAL (
        SELECT
            was_watched,
            date_part(
                'epoch',
                arrived_at - coalesce(
                    failing_since,
                    CASE WHEN source_arn IS NOT NULL THEN sent_at END
                )
            ) AS seconds
        FROM arrivals
        WHERE message_id = m.id
        ORDER BY id DESC
        LIMIT 3
    ) a
