SELECT place - 1 AS "class!", date_part('epoch', minute - $3)::bigint / $4 AS "step!", sum(arrivals) AS "arrivals!"
FROM unnest($2::bigint[]) WITH ORDINALITY AS wanted (class, place), LATERAL (
    SELECT minute, arrivals FROM arrival_counts
    WHERE class_id = ANY(class || ARRAY(SELECT id FROM classes WHERE root_id = class))
      AND minute >= $3 AND is_within(queue_id, $1) OFFSET 0
) counted GROUP BY 1, 2
