-- The stages of these replays. A trigger on sends keeps their counts.
SELECT
    replay_id, number, size, sent, returned, in_doubt, not_sent, watch_until, waiting_for, failing,
    verdict AS "verdict: Verdict", verdict_reason AS "verdict_reason: MaybeSealed"
FROM stages
WHERE replay_id = ANY($1)
ORDER BY number
