-- The classes that have their titles from these messages, each with another message that could
-- give it one: the newest in the first state that has any, since waiting messages do not expire.
-- Relies on the indexes on classes (title_from) and messages (class_id, state, id).
--
-- $1 queue; $2 messages.
SELECT
    id, fingerprint,
    (
        SELECT heir.id
        FROM unnest(enum_range(NULL::message_state)) AS wanted (state), LATERAL (
                SELECT m.id
                FROM messages m
                WHERE m.class_id = coalesce(c.root_id, c.id)
                    AND m.state = wanted.state
                    AND m.own_class_id = c.id
                    AND m.removed IS NULL
                    AND m.id <> ALL($2)
                ORDER BY m.id DESC
                LIMIT 1
            ) heir
        LIMIT 1
    ) AS heir
FROM classes c
WHERE title_from = ANY($2) AND queue_id = $1 AND rule_id IS NULL AND fingerprint <> 'raw'
