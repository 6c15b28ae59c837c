-- Stored messages of these classes whose original is known, taken evenly from both ends of each
-- class and state. Comparing the class with an array, and sorting by it, keeps Postgres on the
-- index on messages (class_id, state, id). LIMIT 1 drops no row, and keeps it one lookup each.
--
-- $1 classes; $2 rows; $3 the remark of an unsure original.
WITH ends AS (
    SELECT
        id AS message,
        row_number() OVER (PARTITION BY class, state, side ORDER BY side * id) AS nth
    FROM
        unnest($1::bigint[]) AS chosen (class),
        unnest(enum_range(NULL::message_state)) AS wanted (state),
        LATERAL (
            (
                SELECT m.id, 1 AS side
                FROM messages m
                WHERE m.class_id = ANY(ARRAY[chosen.class]) AND m.state = wanted.state
                ORDER BY m.class_id, m.id
                LIMIT $2::bigint / greatest(2 * cardinality($1), 1) + 1
            )
            UNION ALL
            (
                SELECT m.id, -1
                FROM messages m
                WHERE m.class_id = ANY(ARRAY[chosen.class]) AND m.state = wanted.state
                ORDER BY m.class_id DESC, m.id DESC
                LIMIT $2 / greatest(2 * cardinality($1), 1) + 1
            )
        ) near
),

placed AS (
    SELECT message, min(nth) AS place
    FROM ends
    GROUP BY message
)

SELECT
    a.id AS "id!", a.verbatim_size AS "size!", a.source_arn IS NOT NULL AS "was_moved!",
    a.original_digest <> a.verbatim_digest AS "is_wrapped!"
FROM placed, LATERAL (SELECT * FROM arrivals WHERE id = message LIMIT 1) a
WHERE a.original_digest IS NOT NULL AND $3 <> ALL(a.remarks)
ORDER BY place, a.id
LIMIT $2
