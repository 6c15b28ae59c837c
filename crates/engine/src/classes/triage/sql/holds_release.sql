-- Releases the holds $2 in class $1. Needs the queue's lock.
WITH ended AS (
    DELETE FROM holds h
    WHERE id = ANY($2) AND $1::bigint IN (SELECT l.id FROM lineage(h.class_id) l)
    RETURNING id
)

UPDATE holds
SET lifted_in = lifted_in || $1::bigint
WHERE id = ANY($2) AND id NOT IN (SELECT id FROM ended)
