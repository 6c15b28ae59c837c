WITH a AS (
    SELECT 'arrivals' AS kind, id, key_id, sqs_message_id AS name, sealed FROM arrivals
    WHERE key_id = ANY($2) AND sqs_message_id <> ALL($3) ORDER BY key_id LIMIT 500 FOR NO KEY UPDATE SKIP LOCKED
), e AS (
    SELECT 'edits', id, key_id, 'edit/' || message_id, sealed FROM edits
    WHERE key_id = ANY($2) AND 'edit/' || message_id <> ALL($3) ORDER BY key_id LIMIT 500 FOR NO KEY UPDATE SKIP LOCKED
), r AS (
    SELECT 'replays', id, request_key_id, 'replay/' || id, request FROM replays
    WHERE request_key_id = ANY($2) AND 'replay/' || id <> ALL($3) LIMIT 10 FOR NO KEY UPDATE SKIP LOCKED
)
SELECT kind AS "kind!", id AS "id!", key_id AS "key_id!", name AS "name!", sealed AS "sealed!" FROM (
    SELECT *, sum(length(sealed)) OVER (ROWS UNBOUNDED PRECEDING) - length(sealed) AS bytes_before
    FROM (TABLE r UNION ALL TABLE e UNION ALL TABLE a) AS stale (kind, id, key_id, name, sealed)
) sized WHERE bytes_before < $4 AND current_key() = $1
