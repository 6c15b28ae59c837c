-- The sends of a replay whose outcome is unknown: those under way, and those that wait for another
-- try. The stage's count is asked first, or each wave would walk over the dead index entries of all
-- before it.
SELECT s AS "row!: SendRow"
FROM sends s
WHERE replay_id = $1
    AND state = 'sending'
    AND EXISTS (SELECT FROM stages WHERE replay_id = $1 AND sending > 0)
UNION ALL
SELECT s
FROM sends s
WHERE replay_id = $1 AND state = 'waiting' AND unsure_since IS NOT NULL
