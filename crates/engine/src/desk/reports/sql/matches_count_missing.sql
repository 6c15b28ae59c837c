-- How many of these failures name no stored message. Relies on the unique index on failures
-- (id_digest, queue_id), and OFFSET 0 keeps it one lookup for each.
--
-- $1 the ids' digests; $2 their queues.
SELECT
    count(*) FILTER (WHERE NOT is_invocation) AS "of_messages!",
    count(*) FILTER (WHERE is_invocation) AS "of_requests!"
FROM
    unnest($1::bigint[], $2::int[]) AS names (name, queue),
    LATERAL (
        SELECT f.is_invocation
        FROM failures f
        WHERE f.id_digest = name
            AND f.queue_id IS NOT DISTINCT FROM queue
            AND NOT f.matched
            AND NOT EXISTS (SELECT FROM messages_named_by(f))
        OFFSET 0
    ) missing
