-- The configured pointers of the queues in $1, once for each field that was taught, oldest first.
SELECT
    q.id AS "id!", q.business_keys AS "business_keys!", q.masked AS "masked!",
    q.errors AS "errors!", q.kinds AS "kinds!", q.protobuf AS "protobuf?",
    t.role AS "role?: FieldRole", t.pointer::bytea AS "pointer?"
FROM queues q
LEFT JOIN taught_fields t ON t.queue_id = q.id
WHERE is_within(q.id, $1)
ORDER BY t.id
