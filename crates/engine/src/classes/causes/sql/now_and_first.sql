-- The time now and the first failure of these classes ($2) within the scope ($1), in Unix
-- seconds. Class 0 is the whole queue.
SELECT
    floor(extract(EPOCH FROM now()))::bigint AS "now!",
    extract(EPOCH FROM min(first))::bigint AS first
FROM
    unnest($2::bigint[]) AS class,
    unnest(class || ARRAY(SELECT id FROM classes WHERE root_id = class)) AS part,
    LATERAL (
        SELECT min(minute)
        FROM arrival_counts
        WHERE class_id = part AND arrivals + undated > 0 AND is_within(queue_id, $1)
    ) AS firsts (first)
