-- Each replay of a message and what became of its send, without rehearsals. Relies on the index on
-- sends (message_id).
SELECT
    r.id, r.requested_at, r.reason AS "reason: SealedText",
    r.state AS "state: ReplayState", a.name,
    r.break_glass_reason IS NOT NULL AS "break_glass!",
    s.state AS "outcome: SendState", s.tried_at, s.detail AS "detail: SealedText"
FROM sends s
JOIN replays r ON r.id = s.replay_id
JOIN accounts a ON a.id = r.requester_id
WHERE s.message_id = $1 AND s.stage > 0
