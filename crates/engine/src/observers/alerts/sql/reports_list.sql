-- The alerts in a scope, newest first.
--
-- $1 before which id; $2 only those that fire, or do not; $3 only checkpoints, or none; $4 scope;
-- $5 how many.
SELECT id
FROM alerts
WHERE id < $1
    AND ($2::bool IS NULL OR ($2 AND resolved_at IS NULL) OR (NOT $2 AND resolved_at IS NOT NULL))
    AND ($3::bool IS NULL OR $3 = (kind = 'checkpoint'))
    AND is_within(queue_id, $4)
ORDER BY id DESC
LIMIT $5
