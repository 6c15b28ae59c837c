-- Gives each rule the fingerprints of the arrivals ($1) that it took and no longer would, unless an
-- older rule takes them now. Needs the queue's lock.
WITH lost AS (
    SELECT own.rule_id, array_agg(DISTINCT new.fingerprint) AS fingerprints
    FROM
        unnest($1::reread_arrival[]) AS new,
        stored_cause(new.id) old,
        LATERAL (SELECT rule_id FROM classes WHERE id = old.class_id LIMIT 1) own
    WHERE own.rule_id IS NOT NULL AND (new.rule_id IS NULL OR new.rule_id > own.rule_id)
    GROUP BY own.rule_id
)

UPDATE rules r
SET fingerprints = ARRAY(SELECT DISTINCT unnest(r.fingerprints || lost.fingerprints) ORDER BY 1)
FROM lost
WHERE r.id = lost.rule_id AND NOT r.fingerprints @> lost.fingerprints
