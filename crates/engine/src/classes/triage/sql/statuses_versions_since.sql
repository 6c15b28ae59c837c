-- The consumer versions in which the messages of class $1 have arrived since $2. Null stands for an
-- unknown one.
SELECT DISTINCT (
    SELECT substr(facet, 9)
    FROM unnest(
            (
                SELECT facets
                FROM arrivals
                WHERE message_id = m.id AND arrived_at > $2
                ORDER BY id DESC
                LIMIT 1
            )
        ) AS facet
    WHERE facet LIKE 'version=%'
)
FROM messages m
WHERE class_id = $1 AND arrived_at > $2
