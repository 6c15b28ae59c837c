-- Takes the latest restore's mark off the queues in the scope, which uncovers any earlier one.
-- Needs their locks.
WITH lifted AS (
    UPDATE queues
    SET
        restored_at = earlier_restores[1],
        earlier_restores = earlier_restores[2:],
        restore_is_settled = earlier_restores = '{}'
    WHERE restored_at IS NOT NULL AND is_within(id, $1)
    RETURNING name
)

SELECT name
FROM lifted
ORDER BY name
