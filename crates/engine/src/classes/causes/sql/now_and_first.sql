SELECT floor(extract(epoch FROM now()))::bigint AS "now!", extract(epoch FROM min(first))::bigint AS first
FROM unnest($2::bigint[]) AS class, LATERAL (
    SELECT min(minute) FROM arrival_counts WHERE class_id = class AND is_within(queue_id, $1)
    UNION ALL SELECT first_seen FROM classes WHERE id = class AND is_within(queue_id, $1)
) AS firsts (first)
