-- The gauges of each of these queues, in the order given. Relies on the index on replays (state,
-- id).
SELECT
    coalesce(extract(EPOCH FROM now() - oldest_sent(q.id, 'parked')), 0)::float8 AS "oldest!",
    (SELECT count(*) FROM alerts WHERE queue_id = q.id AND resolved_at IS NULL) AS "firing!",
    pending AS "pending!", running AS "running!", paused AS "paused!", halted AS "halted!"
FROM
    unnest($1::int[]) WITH ORDINALITY AS q (id, position),
    LATERAL (
        SELECT
            count(*) FILTER (WHERE state = 'pending') AS pending,
            count(*) FILTER (WHERE state = 'running') AS running,
            count(*) FILTER (WHERE state = 'paused') AS paused,
            count(*) FILTER (WHERE state = 'halted') AS halted
        FROM replays
        WHERE queue_id = q.id AND state IN ('pending', 'running', 'paused', 'halted')
    ) live
ORDER BY position
