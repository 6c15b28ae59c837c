-- Lists the next pointers of each queue, and gives the last of them. What a change of the config
-- or of IAM may have mended becomes due. Relies on the index `arrivals_that_point_to_s3`, and on a
-- queue's arrivals being committed in the order of their ids.
--
-- $1 queues; $2 the arrival that each has reached; $3 rows for each.
WITH found AS (
    SELECT reached.queue, a.id, a.message_id
    FROM
        unnest($1::int[], $2::bigint[]) AS reached (queue, arrival),
        LATERAL (
            SELECT id, message_id
            FROM arrivals
            WHERE queue_id = reached.queue
                AND id > reached.arrival
                AND 'object-not-checked' = ANY(remarks)
            ORDER BY id
            LIMIT $3
        ) a
),

listed AS (
    INSERT INTO s3_objects (arrival_id, queue_id)
    SELECT found.id, (SELECT m.queue_id FROM messages m WHERE m.id = found.message_id)
    FROM found
    ORDER BY found.id
    ON CONFLICT (arrival_id) DO UPDATE
        SET due_at = now()
        WHERE s3_objects.state IN ('not_allowed', 'denied', 'failed')
)

SELECT queue AS "queue!", max(id) AS "arrival!"
FROM found
GROUP BY queue
