-- Ends the wait of failures whose digest is unchanged. The subquery locks them in the order of
-- their ids, so that two writers never wait for each other.
UPDATE failures f
SET pending = FALSE
FROM unnest($1::bigint[], $2::bytea[]) AS joined (id, digest)
WHERE (f.id, f.digest) = (joined.id, joined.digest)
    AND f.id = ANY(ARRAY(SELECT id FROM failures WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE))
