WITH new AS (SELECT * FROM unnest($2::text[], $3::bigint[], $4::bytea[]) AS new (kind, id, sealed)),
    a AS (UPDATE arrivals a SET key_id = $1, sealed = new.sealed FROM new WHERE kind = 'arrivals' AND a.id = new.id AND a.id = ANY($3)),
    e AS (UPDATE edits e SET key_id = $1, sealed = new.sealed FROM new WHERE kind = 'edits' AND e.id = new.id AND e.id = ANY($3))
UPDATE replays r SET request_key_id = $1, request = new.sealed FROM new WHERE kind = 'replays' AND r.id = new.id
