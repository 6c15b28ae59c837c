WITH given AS (SELECT approver_id FROM approvals WHERE replay_id = $1 AND state = 'given' FOR UPDATE),
    verdict AS (SELECT count(*) >= $2 OR bool_or(approver_id = ANY($3)) IS TRUE AS enough FROM given),
    used AS (UPDATE approvals SET state = 'used' WHERE replay_id = $1 AND state = 'given' AND (TABLE verdict))
SELECT enough AS "enough!" FROM verdict
