-- Each arrival of a message, with the class that it belongs to after merges. Relies on the index on
-- arrivals (message_id, id).
SELECT
    a.id, a.arrived_at, a.sqs_message_id, c.id AS class_id, c.title AS "title: SealedText",
    coalesce(a.failed_at, CASE WHEN a.failed_after IS NULL THEN a.arrived_at END) AS failed_at
FROM arrivals a
JOIN classes own ON own.id = a.class_id
JOIN classes c ON c.id = coalesce(own.root_id, own.id)
WHERE a.message_id = $1
