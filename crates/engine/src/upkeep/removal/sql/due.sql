-- The messages whose retention is over, except those that a replay under way must still know.
-- Relies on the partial index on messages (queue_id, state, settled_at).
--
-- $1 queue; $2 state; $3 retention in seconds; $4 rows.
SELECT id
FROM (
    SELECT id
    FROM messages m
    WHERE queue_id = $1
        AND state = $2
        AND settled_at < now() - make_interval(secs => $3)
        AND removed IS NULL
        AND replay_under_way(m.id) IS NULL
    ORDER BY settled_at
    LIMIT $4
) due
ORDER BY id
