-- What a plan's warnings need to know of each of these classes.
SELECT
    id,
    coalesce(ruled_permanent, permanent) IS TRUE AS "permanent!",
    last_seen > now() - interval '5 minutes' AS "still_failing!",
    exists(
        SELECT FROM replay_classes s
        JOIN replays r ON r.id = s.replay_id
        WHERE s.class_id = c.id
            AND r.state = 'completed'
            AND r.requested_at > c.last_seen
            AND r.plan -> 'edit' = 'null'
    ) AS "replayed_since!"
FROM classes c
WHERE id = ANY($1)
