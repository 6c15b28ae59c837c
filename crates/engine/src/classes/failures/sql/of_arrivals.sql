-- The latest failure that names each arrival. One from another queue counts only if it names the
-- SQS id itself and is not confined. Relies on the unique index on failures (id_digest, queue_id).
--
-- OFFSET 0 keeps it one lookup for each name. As a join, a plan that was kept from when there were
-- few failures reads them all for every batch.
--
-- $1 each name's arrival; $2 the names' digests; $3 queues; $4 whether each name is an alias.
SELECT DISTINCT ON (place)
    place AS "place!", f.id, f.failed_at,
    f.error_type AS "error_type: SealedText",
    f.error_text AS "error_text: SealedText",
    f.stack AS "stack: SealedText",
    f.matched AND f.context IS NULL AS "is_up_to_date!"
FROM
    unnest($1::int[], $2::bigint[], $3::int[], $4::bool[]) AS names (place, name, queue, is_alias),
    LATERAL (
        SELECT *
        FROM failures
        WHERE id_digest = name
            AND (queue_id IS NULL OR queue_id = queue OR (NOT is_alias AND NOT confined))
        OFFSET 0
    ) f
ORDER BY place, f.failed_at DESC, f.id DESC
