-- What each of these queues' trackers remembers, and what it is to see now. It runs every few
-- seconds, so it reads stored counts and never counts messages. It is one statement, so that the
-- counts agree with each other. With both ends of the minutes given, Postgres takes the primary key
-- even if its statistics are old.
--
-- $1 queues; $2 the seconds for which a failure is recent; $3 those after which intake has stalled.
WITH recent AS MATERIALIZED (
    SELECT
        queue_id,
        -- An undated one is counted in the earliest minute that it can have failed in.
        jsonb_agg(
            jsonb_build_array(extract(EPOCH FROM minute)::bigint, arrivals + undated)
        ) AS failures
    FROM arrival_counts
    WHERE class_id = 0
        AND minute > now() - make_interval(secs => $2)
        AND minute < now() + interval '1 minute'
        AND arrivals + undated > 0
    GROUP BY queue_id
)

SELECT
    q.id AS "id!",
    (SELECT state FROM trackers WHERE queue_id = q.id) AS "tracker: Json<Tracker>",
    extract(EPOCH FROM now())::bigint AS "now!",
    q.parked + q.reserved + q.replayed + q.in_doubt + q.discarded AS "taken_in!",
    coalesce(recent.failures, '[]') AS "failures!: Json<Vec<(i64, i64)>>",
    (
        SELECT
            coalesce(
                jsonb_agg(
                    jsonb_build_array(c.id, c.open, failing_in(c), c.status = 'came_back')
                    ORDER BY c.id
                ),
                '[]'
            )
        FROM classes c
        WHERE c.queue_id = q.id AND c.open > 0
    ) AS "classes!: Json<Vec<WaitingClass>>",
    extract(
        EPOCH FROM least(
            oldest_sent(q.id, 'parked'),
            oldest_sent(q.id, 'reserved'),
            oldest_sent(q.id, 'in_doubt')
        )
    )::bigint AS oldest,
    -- Intake never catches up with a partial sweep or an endless flood, so that counts for a while.
    h.problem IS NOT NULL
    OR h.checked_at < now() - make_interval(secs => $3)
    OR (
        coalesce(h.caught_up_at, '-infinity') < h.watching_since
        AND h.watching_since > now() - interval '5 minutes'
    ) AS "is_behind!",
    exists(
        SELECT FROM regroupings
        WHERE queue_id = q.id AND outdated_since > now() - interval '15 minutes'
    ) AS "is_rereading!",
    exists(SELECT FROM drills WHERE queue_id = q.id AND due_at IS NOT NULL) AS "is_drilling!"
FROM queues q
JOIN intake_health h ON h.queue_id = q.id
LEFT JOIN recent ON recent.queue_id = q.id
WHERE q.id = ANY($1)
