-- Moves each message to the root class of its deciding arrival, and gives those that changed class.
-- A replay's share of a class follows the messages that it has yet to send. Needs the queue's lock,
-- and relies on `message_is_in_one_live_replay` for at most one such send.
--
-- Messages that are alike are placed once. LIMIT 1 drops no row: without it, a plan that was kept
-- from when there were few messages reads them all for every batch.
WITH alike AS MATERIALIZED (
    SELECT
        m.class_id AS old, m.own_class_id AS old_own, m.origins, m.unseen_in, a.class_id AS own,
        a.ruled_out, array_agg(m.id) AS members
    FROM
        (SELECT DISTINCT unnest($1::bigint[]) AS message) wanted,
        LATERAL (SELECT * FROM messages WHERE id = message LIMIT 1) m,
        LATERAL (SELECT * FROM arrivals WHERE id = (SELECT deciding_arrival(message)) LIMIT 1) a
    GROUP BY 1, 2, 3, 4, 5, 6
),

placed AS MATERIALIZED (
    SELECT
        members, old, own, new, way.origins,
        unseen_in || CASE
            WHEN (old, old_own)::place = ANY(unseen_in)
                OR (SELECT status IN ('open', 'came_back') FROM classes WHERE id = old)
                THEN ARRAY(
                        SELECT would_hide((old, old_own)::place, alike.origins, own)
                        EXCEPT
                        SELECT unnest(unseen_in)
                    )
        END AS unseen_in
    FROM
        alike,
        LATERAL (SELECT coalesce(root_id, id) AS new FROM classes WHERE id = own LIMIT 1) c,
        origins_after(origins, old_own, own, ruled_out) AS way (origins)
    WHERE (old, old_own, alike.origins) <> (new, own, way.origins)
),

moved AS (
    UPDATE messages m
    SET class_id = new, own_class_id = own, origins = p.origins, unseen_in = p.unseen_in
    FROM placed p
    WHERE id = ANY(members)
    RETURNING id, old, new
),

shared AS (
    INSERT INTO replay_classes AS known
    SELECT holder, class, sum(change)
    FROM
        moved,
        LATERAL (
            SELECT replay_id
            FROM sends
            WHERE message_id = moved.id
                AND state IN ('waiting', 'sending', 'in_doubt')
                AND stage > 0
            LIMIT 1
        ) unsent,
        -- A request gets its messages back if its revision is not finished.
        LATERAL (
            SELECT unsent.replay_id
            UNION ALL
            SELECT revises
            FROM replays
            WHERE id = unsent.replay_id AND digest = '' AND revises IS NOT NULL
        ) AS holders (holder),
        LATERAL (VALUES (old, -1), (new, 1)) AS changes (class, change)
    WHERE old <> new
    GROUP BY holder, class
    ON CONFLICT (replay_id, class_id) DO UPDATE
        SET messages = known.messages + excluded.messages
)

SELECT old AS "from!", array_agg(id) AS "messages!"
FROM moved
WHERE old <> new
GROUP BY old
