-- A page of $3 rules within the scope ($1), after id $2. The oldest comes first, as when they are
-- applied.
SELECT
    r.id, r.title AS "title: SealedText",
    r.conditions AS "conditions: SealedJson<Vec<Condition>>",
    r.created_at, q.name AS queue, a.name AS author
FROM rules r
JOIN queues q ON q.id = r.queue_id
JOIN accounts a ON a.id = r.author_id
WHERE is_within(r.queue_id, $1) AND r.id > $2
ORDER BY r.id
LIMIT $3
