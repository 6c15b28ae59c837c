-- The sources of the newest messages in the largest classes of each queue in the scope.
SELECT DISTINCT q.name, substr(facet, 8) AS "source!"
FROM
    queues q,
    LATERAL (SELECT id FROM classes WHERE queue_id = q.id ORDER BY open DESC, id DESC LIMIT 5) c,
    sample_of(c.id, 2) a, unnest(a.facets) AS facet
WHERE facet LIKE 'source=%' AND is_within(q.id, $1)
ORDER BY 1, 2
