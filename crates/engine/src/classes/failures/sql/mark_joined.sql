UPDATE failures f SET pending = false FROM unnest($1::bigint[], $2::bytea[]) AS joined (id, digest)
WHERE (f.id, f.digest) = (joined.id, joined.digest)
  AND f.id = ANY(ARRAY(SELECT id FROM failures WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE))
