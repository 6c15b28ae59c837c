-- Locks a batch of records that are sealed under other keys. It waits for no lock, and gives
-- nothing unless the caller's key is the current one. Relies on each table's index on its key.
--
-- $1 current key; $2 other keys; $3 names to pass over; $4 bytes in a batch.
WITH stale_arrivals AS (
    SELECT 'arrivals' AS kind, id, key_id, sqs_message_id AS name, sealed
    FROM arrivals
    WHERE key_id = ANY($2) AND sqs_message_id <> ALL($3)
    ORDER BY key_id
    LIMIT 500
    FOR NO KEY UPDATE SKIP LOCKED
),

stale_edits AS (
    SELECT 'edits', id, key_id, 'edit/' || message_id, sealed
    FROM edits
    WHERE key_id = ANY($2) AND 'edit/' || message_id <> ALL($3)
    ORDER BY key_id
    LIMIT 500
    FOR NO KEY UPDATE SKIP LOCKED
),

stale_requests AS (
    SELECT 'replays', id, request_key_id, 'replay/' || id, request
    FROM replays
    WHERE request_key_id = ANY($2) AND 'replay/' || id <> ALL($3)
    LIMIT 10
    FOR NO KEY UPDATE SKIP LOCKED
),

stale_searches AS (
    SELECT 'saved_searches', id, key_id, 'search/' || reference, sealed
    FROM saved_searches
    WHERE key_id = ANY($2) AND 'search/' || reference <> ALL($3)
    LIMIT 10
    FOR NO KEY UPDATE SKIP LOCKED
),

numbered AS (
    SELECT *, row_number() OVER () AS place
    FROM (
        SELECT *
        FROM stale_requests
        UNION ALL
        SELECT *
        FROM stale_searches
        UNION ALL
        SELECT *
        FROM stale_edits
        UNION ALL
        SELECT *
        FROM stale_arrivals
    ) AS stale (kind, id, key_id, name, sealed)
)

SELECT kind AS "kind!", id AS "id!", key_id AS "key_id!", name AS "name!", sealed AS "sealed!"
FROM (
    SELECT *, sum(length(sealed)) OVER (ORDER BY place) - length(sealed) AS bytes_before
    FROM numbered
) sized
WHERE bytes_before < $4 AND current_key() = $1
