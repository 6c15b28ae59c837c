-- The running replays that are sending to any of these destinations ($1). $2 is the number of the
-- rehearsal stage.
SELECT rate, next_send_at, turn_at
FROM replays r
JOIN stages s ON s.replay_id = r.id AND s.number = r.stage
WHERE r.state = 'running'
    AND s.watch_until IS NULL
    AND r.redrive_since IS NULL
    AND jsonb_path_query_array(
        r.plan,
        CASE
            WHEN r.stage = $2 THEN '$.rehearsal.destination.arn'
            ELSE '$.destinations[*].arn'
        END::jsonpath
    ) ?| $1
