UPDATE intake_health SET swept_from = $2, swept_settled = $3, partial = $5, swept_depth = CASE WHEN NOT EXISTS (
    SELECT FROM copies WHERE queue_id = $1 AND state = 'present' GROUP BY message_id HAVING count(*) > 1
) THEN $4::bigint END
WHERE queue_id = $1
