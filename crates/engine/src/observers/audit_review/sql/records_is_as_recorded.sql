-- Whether a replay has this requester and these digests, and the approvers that its events name.
--
-- $1 replay; $2 requester's name; $3 digest; $4 digest of the plan.
SELECT
    EXISTS (
        SELECT FROM replays r
        JOIN accounts a ON a.id = requester_id
        WHERE r.id = $1 AND (name, digest, plan_digest(plan)) = ($2, $3, $4)
    )
    AND ARRAY(
        SELECT name
        FROM approvals
        JOIN accounts ON id = approver_id
        WHERE replay_id = $1
        ORDER BY name
    ) = ARRAY(
        SELECT actor
        FROM audit_events
        WHERE subject = 'replay/' || $1 AND action IN ('replay.approve', 'replay.break_glass')
        ORDER BY actor
    ) AS "same!"
