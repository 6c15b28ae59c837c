-- The keys in $1 that are no business key or SQS id within the scope ($3), in their order. $2 has
-- the search term of each. Relies on the indexes on terms and on SQS ids.
SELECT key AS "key!"
FROM unnest($1::text[], $2::bigint[]) WITH ORDINALITY AS wanted (key, term, place)
WHERE (
    SELECT message_id
    FROM (
        SELECT message_id
        FROM arrivals
        WHERE terms @> ARRAY[term]
        UNION ALL
        SELECT message_id
        FROM arrivals
        WHERE sqs_message_id = lower(key)
        UNION ALL
        SELECT message_id
        FROM sends
        WHERE sqs_message_id = lower(key)
    ) found
    WHERE $3::int[] IS NULL OR (SELECT queue_id FROM messages WHERE id = message_id) = ANY($3)
    LIMIT 1
) IS NULL
ORDER BY place
