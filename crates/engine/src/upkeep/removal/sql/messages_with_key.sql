SELECT id, queue_id, state AS "state: MessageState", replay_under_way(id) FROM messages
WHERE (queue_id = $3) IS NOT FALSE AND id = ANY(ARRAY(
    SELECT message_id FROM arrivals WHERE terms @> $1 AND ($4::text IS NULL OR format = 'raw' OR lower(key_at(business_keys, $4)) = lower($2))
)) ORDER BY id
