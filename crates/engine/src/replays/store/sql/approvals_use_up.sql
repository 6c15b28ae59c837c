-- Uses the approvals of replay $1 if there are at least $2, or one is by an author ($3), which is
-- how breaking the glass is recorded. Locking them keeps them from becoming void meanwhile.
WITH given AS (
    SELECT approver_id
    FROM approvals
    WHERE replay_id = $1 AND state = 'given'
    FOR UPDATE
),

verdict AS (
    SELECT count(*) >= $2 OR bool_or(approver_id = ANY($3)) IS TRUE AS enough
    FROM given
),

used AS (
    UPDATE approvals
    SET state = 'used'
    WHERE replay_id = $1 AND state = 'given' AND (SELECT enough FROM verdict)
)

SELECT enough AS "enough!"
FROM verdict
