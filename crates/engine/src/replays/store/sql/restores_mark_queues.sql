WITH marked AS (
    UPDATE queues SET restored_at = statement_timestamp(), restore_is_settled = false,
        earlier_restores = CASE WHEN restored_at IS NULL THEN '{}' ELSE restored_at || earlier_restores END
)
SELECT statement_timestamp() AS "now!"
