WITH placed AS MATERIALIZED (
    SELECT message, (SELECT class_id FROM messages WHERE id = message) AS old, (
        SELECT coalesce(root_id, id) FROM classes
        WHERE id = (SELECT class_id FROM arrivals WHERE id = (SELECT deciding_arrival(message)))
    ) AS new
    FROM unnest($1::bigint[]) AS message
), moved AS (
    UPDATE messages SET class_id = new FROM placed WHERE id = message AND id = ANY($1) AND old <> new RETURNING placed.*
), shared AS (
    INSERT INTO replay_classes AS known
    SELECT replay_id, class, sum(change) FROM moved,
        LATERAL (SELECT replay_id FROM sends
                 WHERE message_id = message AND state IN ('waiting', 'sending', 'in_doubt') AND stage > 0 LIMIT 1) s,
        LATERAL (VALUES (old, -1), (new, 1)) AS changes (class, change)
    GROUP BY replay_id, class
    ON CONFLICT (replay_id, class_id) DO UPDATE SET messages = known.messages + excluded.messages
)
SELECT old AS "from!", new AS "to!", count(*) AS "messages!" FROM moved GROUP BY old, new
