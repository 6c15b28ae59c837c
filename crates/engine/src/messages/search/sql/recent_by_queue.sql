-- A few arrivals of the newest messages in the largest classes of each queue in the scope ($1).
SELECT q.name, a.id AS "id!"
FROM
    queues q,
    LATERAL (SELECT id FROM classes WHERE queue_id = q.id ORDER BY open DESC, id DESC LIMIT 5) c,
    sample_of(c.id, 2) a
WHERE is_within(q.id, $1)
