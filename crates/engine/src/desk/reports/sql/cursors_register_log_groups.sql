-- Gives each new log group two cursors: one for the present and one for the past.
--
-- $1 queue; $2 log groups; $3 how far back the present starts;
-- $4 how far back the past starts, both in milliseconds.
INSERT INTO log_cursors (queue_id, log_group, is_past, from_ms, reached_ms, until_ms)
SELECT $1, name, is_past, now_ms() - back, now_ms() - back, now_ms()
FROM unnest($2::text[]) AS name, (VALUES (FALSE, $3::bigint), (TRUE, $4)) AS kinds (is_past, back)
ON CONFLICT DO NOTHING
