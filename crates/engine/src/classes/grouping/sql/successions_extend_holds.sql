-- Gives each hold in queue $1 the old and new fingerprints of the arrivals ($2) that had its cause
-- and have another now. They are for messages that arrive from $3 on. Needs the queue's lock.
WITH changes AS MATERIALIZED (
    SELECT DISTINCT old.fingerprint AS old, new.fingerprint AS new
    FROM unnest($2::reread_arrival[]) AS new, stored_cause(new.id) old
    WHERE old.fingerprint <> new.fingerprint AND EXISTS (SELECT FROM holds)
),

gained AS (
    SELECT h.id, array_agg(old) || array_agg(new) AS fingerprints
    FROM
        holds h,
        LATERAL (SELECT * FROM classes WHERE id = h.class_id LIMIT 1) c,
        changes
    WHERE c.queue_id = $1 AND c.rule_id IS NULL AND old = ANY(h.fingerprints || c.fingerprint)
    GROUP BY h.id
)

UPDATE holds h
SET
    fingerprints = ARRAY(SELECT DISTINCT unnest(h.fingerprints || gained.fingerprints)),
    passed_at = $3
FROM gained
WHERE h.id = gained.id AND NOT h.fingerprints @> gained.fingerprints
