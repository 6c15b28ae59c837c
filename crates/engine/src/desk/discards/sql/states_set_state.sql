WITH changed AS (
    UPDATE messages SET state = $3, settled_at = CASE WHEN $4 THEN now() END, discarded_by = CASE WHEN $4 THEN discarded_by ELSE $5 END
    WHERE id = ANY($1) AND (state = $2 AND removed IS NULL) IS TRUE AND (NOT $4 OR settled_at IS NULL AND discarded_by IS DISTINCT FROM $5)
    RETURNING id
)
SELECT id FROM changed ORDER BY id
