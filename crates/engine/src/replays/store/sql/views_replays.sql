-- A page of replays, newest first. Needs a plan made for these values, so that unused filters fall
-- away.
--
-- $1 lowest id; $2 highest id; $3 state, or null; $4 rows; $5 only unreviewed;
-- $6 only the account's own; $7 account; $8 scope; $9 only ended.
SELECT
    r.id, q.name AS queue, r.digest, r.state AS "state: ReplayState",
    r.status AS "status: SealedText", r.reason AS "reason: SealedText",
    r.requester_id, a.name AS requester, r.requested_at, r.expires_at,
    r.whole_plan AS "plan: SealedJson<Plan>",
    r.stage, r.rate, r.break_glass_reason AS "break_glass_reason: SealedText",
    has_new_outcome(r) AS "new_outcome!",
    (SELECT name FROM accounts WHERE id = r.reviewer_id) AS reviewer,
    coalesce(r.waits_for = 'pause_all', FALSE) AS "waits_for_lift!",
    r.revises,
    CASE WHEN r.state = 'preparing' THEN r.prepared END AS "prepared?",
    (SELECT id FROM replays WHERE revises = r.id) AS revised_as,
    ARRAY(
        SELECT name
        FROM unnest(authors_of(r)) WITH ORDINALITY AS author (id, place)
        JOIN accounts USING (id)
        ORDER BY place
    ) AS "authors!",
    ARRAY(
        SELECT name FROM accounts WHERE id = ANY(authors_of(r)) AND disabled ORDER BY name
    ) AS "disabled_authors!"
FROM replays r
JOIN queues q ON q.id = r.queue_id
JOIN accounts a ON a.id = r.requester_id
WHERE r.id BETWEEN $1 AND $2
    AND ($3::replay_state IS NULL OR r.state = $3)
    AND (NOT $5 OR r.break_glass_reason IS NOT NULL AND r.reviewer_id IS NULL)
    AND (NOT $6 OR $7 = ANY(authors_of(r)))
    AND is_within(r.queue_id, $8)
    AND (NOT $9 OR r.state IN ('completed', 'rejected', 'cancelled', 'expired'))
ORDER BY r.id DESC
LIMIT $4
