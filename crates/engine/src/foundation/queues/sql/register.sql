WITH old AS (SELECT * FROM queues WHERE name = $1), known AS (
    SELECT id, edition FROM old WHERE url = $2 AND mode = $3 AND policy = $4 AND business_keys = $5 AND masked = $6 AND readers = $7
        AND place = $8 AND retention = $9
), written AS (
    INSERT INTO queues AS q (name, url, mode, policy, business_keys, masked, readers, place, retention)
    SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9 WHERE NOT EXISTS (TABLE known)
    ON CONFLICT (name) DO UPDATE SET url = $2, mode = $3, policy = $4, business_keys = $5, masked = $6, readers = $7, place = $8,
        retention = $9, edition = q.edition + ((q.business_keys, q.masked, q.readers) <> ($5, $6, $7))::int
    RETURNING id, edition
), starting AS (
    INSERT INTO intake_health SELECT id, now() FROM written ON CONFLICT DO NOTHING
)
SELECT id AS "id!", edition > coalesce((SELECT edition FROM old), 1) AS "outdated!",
    NOT EXISTS (SELECT FROM old WHERE policy = $4 AND retention = $9) AS "has_new_policy!"
FROM (TABLE known UNION ALL TABLE written) q
