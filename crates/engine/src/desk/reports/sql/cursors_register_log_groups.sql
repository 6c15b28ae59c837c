INSERT INTO log_cursors (queue_id, log_group, is_past, from_ms, reached_ms, until_ms)
SELECT $1, name, is_past, now_ms() - back, now_ms() - back, now_ms()
FROM unnest($2::text[]) AS name, (VALUES (false, $3::bigint), (true, $4)) AS kinds (is_past, back)
ON CONFLICT DO NOTHING
