-- Marks every queue as restored, keeps any mark that was not lifted, and gives the time. Needs the
-- locks of all queues.
WITH marked AS (
    UPDATE queues
    SET
        restored_at = statement_timestamp(),
        restore_is_settled = FALSE,
        earlier_restores = CASE
            WHEN restored_at IS NULL THEN '{}'
            ELSE restored_at || earlier_restores
        END
)

SELECT statement_timestamp() AS "now!"
