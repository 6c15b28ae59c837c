-- Stores records that were sealed anew. The caller has locked them with `lock_stale.sql`.
--
-- $1 key; $2 each record's table; $3 ids; $4 sealed bytes.
WITH new AS (
    SELECT *
    FROM unnest($2::text[], $3::bigint[], $4::bytea[]) AS new (kind, id, sealed)
),

resealed_arrivals AS (
    UPDATE arrivals a
    SET key_id = $1, sealed = new.sealed
    FROM new
    WHERE kind = 'arrivals' AND a.id = new.id
),

resealed_searches AS (
    UPDATE saved_searches s
    SET key_id = $1, sealed = new.sealed
    FROM new
    WHERE kind = 'saved_searches' AND s.id = new.id
),

resealed_edits AS (
    UPDATE edits e
    SET key_id = $1, sealed = new.sealed
    FROM new
    WHERE kind = 'edits' AND e.id = new.id
)

UPDATE replays r
SET request_key_id = $1, request = new.sealed
FROM new
WHERE kind = 'replays' AND r.id = new.id
