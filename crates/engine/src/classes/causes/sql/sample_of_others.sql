-- Arrivals of the ten largest other classes in the queue of class $1, a tenth of $2 from each.
-- Relies on the index on classes (queue_id, open, id).
SELECT a.id AS "id!"
FROM
    (
        SELECT id
        FROM classes
        WHERE queue_id = (SELECT queue_id FROM classes WHERE id = $1) AND id <> $1
        ORDER BY open DESC, id DESC
        LIMIT 10
    ) c,
    sample_of(c.id, $2::bigint / 10) a
