-- The $2 classes that most of class $1's messages came from, and the $2 that most of those it had
-- are in now. A rule that is gone, and of whose class nothing was said, is left out.
WITH sources AS (
    SELECT source_id AS id, sum(messages) AS messages
    FROM sources_of($1)
    WHERE source_id <> $1
        AND NOT EXISTS (
            SELECT FROM classes c
            WHERE id = source_id
                AND left_at = '-infinity'
                AND rule_id IS NOT NULL
                AND NOT EXISTS (SELECT FROM rules WHERE id = c.rule_id)
        )
    GROUP BY source_id
    ORDER BY 2 DESC, 1
    LIMIT $2
),

targets AS (
    SELECT class_id AS id, sum(messages) AS messages
    FROM class_origins
    WHERE origin_id = ANY($1::bigint || ARRAY(SELECT id FROM classes WHERE root_id = $1))
        AND origin_id <> class_id
        AND class_id <> $1
        AND messages > 0
    GROUP BY class_id
    ORDER BY 2 DESC, 1
    LIMIT $2
)

SELECT
    is_source AS "is_source!", c.id, c.title AS "title: SealedText",
    c.status AS "status: ClassStatus", messages::bigint AS "messages!",
    (
        SELECT name
        FROM accounts
        WHERE id = CASE WHEN is_source THEN c.assignee_id ELSE assignee_of(c.id) END
    ) AS assignee
FROM (
    SELECT TRUE AS is_source, id, messages FROM sources
    UNION ALL
    SELECT FALSE, id, messages FROM targets
) moves
JOIN classes c USING (id)
ORDER BY messages DESC, c.id
