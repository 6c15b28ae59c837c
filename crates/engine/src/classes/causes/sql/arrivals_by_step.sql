-- Failures for each class and step of a chart, with those of the classes merged into it. Class 0 is
-- the whole queue. Relies on the primary key of `arrival_counts`.
--
-- $1 scope; $2 classes; $3 start; $4 seconds in a step.
SELECT
    place - 1 AS "class!",
    date_part('epoch', minute - $3)::bigint / $4 AS "step!",
    sum(arrivals) AS "arrivals!",
    sum(undated) AS "undated!"
FROM unnest($2::bigint[]) WITH ORDINALITY AS wanted (class, place)
JOIN arrival_counts ON class_id = ANY(class || ARRAY(SELECT id FROM classes WHERE root_id = class))
WHERE minute >= $3 AND is_within(queue_id, $1)
GROUP BY 1, 2
