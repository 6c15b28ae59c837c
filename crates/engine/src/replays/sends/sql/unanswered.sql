SELECT s AS "row!: SendRow" FROM sends s
WHERE replay_id = $1 AND state = 'sending'
  -- Without this, each wave would walk over the dead index entries of all before it.
  AND EXISTS (SELECT FROM stages WHERE replay_id = $1 AND sending > 0)
UNION ALL
SELECT s FROM sends s WHERE replay_id = $1 AND state = 'waiting' AND unsure_since IS NOT NULL
