-- What the queues in $1 were taught, oldest first.
SELECT
    t.id AS "id!", t.role AS "role!: FieldRole", t.pointer::bytea AS "pointer!: SealedText",
    t.created_at AS "created_at!", q.name AS "queue!", a.name AS "author!"
FROM taught_fields t
JOIN queues q ON q.id = t.queue_id
JOIN accounts a ON a.id = t.author_id
WHERE is_within(t.queue_id, $1)
ORDER BY t.id
