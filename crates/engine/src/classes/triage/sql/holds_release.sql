-- Releases the holds $2 in class $1, also for its later arrivals. Needs the queue's lock.
WITH ended AS (
    DELETE FROM holds h
    WHERE id = ANY($2) AND $1::bigint IN (SELECT l.id FROM lineage(h.class_id) l)
    RETURNING id
),

others AS (
    SELECT ARRAY(SELECT id FROM unnest($2) AS id WHERE id NOT IN (SELECT id FROM ended)) AS ids
),

narrowed AS (
    UPDATE holds h
    SET
        fingerprints = ARRAY(
            SELECT unnest(h.fingerprints)
            EXCEPT
            SELECT c.fingerprint FROM classes c WHERE c.id = $1 OR c.root_id = $1
        )
    FROM others
    WHERE h.id = ANY(ids) AND h.fingerprints <> '{}'
)

UPDATE messages
SET origins = ARRAY(SELECT (o.class_id, o.left_at, o.lifted || ids)::origin FROM unnest(origins) o)
FROM others
WHERE class_id = $1 AND origins <> '{}' AND ids <> '{}'
