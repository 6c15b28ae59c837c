-- Stores a queue's settings. Writes nothing if they are unchanged, so that a start never waits for
-- a busy queue's lock. The edition rises when messages must be read again.
--
-- $1 name; $2 URL; $3 intake mode; $4 policy; $5 business keys; $6 masked pointers;
-- $7 versions of the readers; $8 region and role; $9 retention; $10 errors; $11 kinds;
-- $12 digest of the Protobuf type.
WITH old AS (
    SELECT *
    FROM queues
    WHERE name = $1
),

known AS (
    SELECT id, edition
    FROM old
    WHERE url = $2
        AND mode = $3
        AND policy = $4
        AND business_keys = $5
        AND masked = $6
        AND readers = $7
        AND place = $8
        AND retention = $9
        AND errors = $10
        AND kinds = $11
        AND protobuf IS NOT DISTINCT FROM $12
),

written AS (
    INSERT INTO queues AS q (
        name, url, mode, policy, business_keys, masked, readers, place, retention, errors, kinds,
        protobuf
    )
    SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12
    WHERE NOT EXISTS (SELECT FROM known)
    ON CONFLICT (name) DO UPDATE
        SET
            url = $2,
            mode = $3,
            policy = $4,
            business_keys = $5,
            masked = $6,
            readers = $7,
            place = $8,
            retention = $9,
            errors = $10,
            kinds = $11,
            protobuf = $12,
            edition = q.edition + (
                (q.business_keys, q.masked, q.readers, q.errors, q.kinds, q.protobuf)
                IS DISTINCT FROM ($5, $6, $7, $10, $11, $12)
            )::int
    RETURNING id, edition
),

starting AS (
    INSERT INTO intake_health
    SELECT id, now()
    FROM written
    ON CONFLICT DO NOTHING
)

SELECT
    id AS "id!",
    edition > coalesce((SELECT edition FROM old), 1) AS "outdated!",
    NOT coalesce((SELECT masked FROM old) @> $6, TRUE) AS "masks_more!",
    NOT EXISTS (SELECT FROM old WHERE policy = $4 AND retention = $9) AS "has_new_policy!"
FROM (
    SELECT id, edition
    FROM known
    UNION ALL
    SELECT id, edition
    FROM written
) q
