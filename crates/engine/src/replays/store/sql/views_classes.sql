-- The $2 largest classes of each of these replays ($1).
SELECT share.replay_id, share.class_id, share.messages, c.title AS "title: SealedText"
FROM
    unnest($1::bigint[]) AS replay,
    LATERAL (
        SELECT *
        FROM replay_classes
        WHERE replay_id = replay
        ORDER BY messages DESC, class_id
        LIMIT $2
    ) share
JOIN classes c ON c.id = share.class_id
ORDER BY share.messages DESC, share.class_id
