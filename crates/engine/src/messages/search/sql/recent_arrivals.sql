-- The deciding arrivals of the newest messages of the largest classes in the scope ($1).
SELECT a.id AS "id!", a.business_keys AS "business_keys?"
FROM
    (SELECT id FROM classes WHERE is_within(queue_id, $1) ORDER BY open DESC, id DESC LIMIT 20) c,
    sample_of(c.id, 150) a
