SELECT s AS "row!: SendRow" FROM sends s
WHERE replay_id = $1 AND state = $2 AND (stage, message_id) > ($3, $4)
  AND ($5::bigint[] IS NULL OR message_id = ANY($5)) AND ($6::timestamptz IS NULL OR restored_at = $6)
ORDER BY stage, message_id LIMIT $7
