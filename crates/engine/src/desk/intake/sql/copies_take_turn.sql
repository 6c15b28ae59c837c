-- Takes the turn to sweep queue $1, whose depth is $2, if a sweep is due. The row's lock lets only
-- one process win.
UPDATE intake_health h
SET sweeping_until = now() + interval '20 seconds'
FROM queues q
WHERE q.id = $1
    AND h.queue_id = $1
    AND NOT redriving
    AND now() > greatest(sweeping_until, resting_until)
    AND (
        sweep_problem IS NOT NULL
        OR swept_depth IS DISTINCT FROM $2
        OR swept_settled <> q.replayed + q.discarded
        OR sweep_wanted_at >= swept_from
        OR now() - swept_from > CASE
            WHEN NOT partial THEN interval '5 minutes'
            WHEN q.url LIKE '%.fifo' THEN '30 seconds'
            ELSE '5 seconds'
        END
    )
RETURNING q.id AS queue, now() AS "started!", q.replayed + q.discarded AS "settled!"
