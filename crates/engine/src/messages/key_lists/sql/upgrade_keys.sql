-- Seals old entries and gives them their digests. One that has a digest keeps it, since its key may
-- be masked.
UPDATE listed_keys k
SET key = new.key, digest = coalesce(k.digest, new.digest), folded = new.folded
FROM
    unnest(
        $1::bigint[], $2::bigint[], $3::bytea[], $4::bigint[], $5::bigint[]
    ) AS new (list, place, key, digest, folded)
WHERE k.list_id = new.list AND k.position = new.place
