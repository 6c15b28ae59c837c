-- A class that keeps replay $1 from sending. Its sends are read only for a class of which some
-- messages are held.
SELECT c.id
FROM replay_classes share
JOIN classes c ON c.id = share.class_id
WHERE replay_id = $1
    AND CASE
        WHEN NOT EXISTS (SELECT FROM holds_on(c.id)) THEN FALSE
        WHEN EXISTS (SELECT FROM holds WHERE class_id = c.id) THEN TRUE
        ELSE EXISTS (
                SELECT FROM held_among(ARRAY(
                        SELECT message_id
                        FROM sends s
                        WHERE replay_id = $1
                            AND s.state IN ('waiting', 'sending', 'in_doubt')
                            AND (SELECT class_id FROM messages WHERE id = message_id) = c.id
                    ))
            )
    END
LIMIT 1
