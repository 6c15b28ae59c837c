-- Records a finished sweep. While a message has two copies the depth is left null, which calls for
-- another sweep.
--
-- $1 queue; $2 when it started; $3 settled messages then; $4 depth; $5 whether it was partial.
UPDATE intake_health
SET
    swept_from = $2,
    swept_settled = $3,
    partial = $5,
    swept_depth = CASE
        WHEN NOT EXISTS (
                SELECT FROM copies
                WHERE queue_id = $1 AND state = 'present'
                GROUP BY message_id
                HAVING count(*) > 1
            )
            THEN $4::bigint
    END
WHERE queue_id = $1
