-- The time now and when the first of these classes ($2) was first seen within the scope ($1), in
-- Unix seconds.
SELECT
    floor(extract(EPOCH FROM now()))::bigint AS "now!",
    extract(EPOCH FROM min(first))::bigint AS first
FROM
    unnest($2::bigint[]) AS class,
    LATERAL (
        SELECT min(minute)
        FROM arrival_counts
        WHERE class_id = class AND is_within(queue_id, $1)
        UNION ALL
        SELECT first_seen
        FROM classes
        WHERE id = class AND is_within(queue_id, $1)
    ) AS firsts (first)
