-- Whether a replay has this requester and this digest, and the approvers that its events name.
--
-- $1 replay; $2 requester's name; $3 digest.
SELECT
    EXISTS (
        SELECT FROM replays r
        JOIN accounts a ON a.id = requester_id
        WHERE r.id = $1 AND (name, digest) = ($2, $3)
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
