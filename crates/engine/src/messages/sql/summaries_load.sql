-- What the summary of each arrival ($1) is made from, in the order given. A letter is fetched only
-- if that is needed, and is read under the pointers of its message's queue.
--
-- LIMIT 1 keeps it one lookup for each arrival.
SELECT
    a.business_keys AS "business_keys?", a.summary AS "summary?", a.sealed AS "sealed?",
    coalesce(a.key_id, 0::smallint) AS "key_id!",
    coalesce(a.sqs_message_id, '') AS "sqs_message_id!",
    coalesce(a.queue, 0) AS "queue!"
FROM unnest($1::bigint[]) WITH ORDINALITY AS wanted (arrival, place)
LEFT JOIN LATERAL (
    SELECT
        business_keys, summary, key_id, sqs_message_id,
        CASE WHEN summary IS NULL AND format <> 'raw' THEN sealed END AS sealed,
        (SELECT m.queue_id FROM messages m WHERE m.id = message_id) AS queue
    FROM arrivals
    WHERE id = arrival
    LIMIT 1
) a ON TRUE
ORDER BY wanted.place
