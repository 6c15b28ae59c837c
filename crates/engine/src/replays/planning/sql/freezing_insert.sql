-- Makes a replay and its stages. The digest is set once its sends are in. Needs the queue's
-- lock.
--
-- $1 queue; $2 requester; $3 reason; $4 outline; $5 seconds until it expires; $6 stage numbers;
-- $7 stage sizes; $8 rate; $9 whole plan.
WITH replay AS (
    INSERT INTO replays (
        queue_id, requester_id, reason, plan, digest, stage, rate, expires_at, due_at, whole_plan
    )
    VALUES (
        $1, $2, $3, $4, '', ($6::int[])[1], $8, now() + make_interval(secs => $5),
        now() + make_interval(secs => $5), $9
    )
    RETURNING id
),

staged AS (
    INSERT INTO stages (replay_id, number, size)
    SELECT id, unnest($6), unnest($7::bigint[])
    FROM replay
)

SELECT id AS "id!"
FROM replay
