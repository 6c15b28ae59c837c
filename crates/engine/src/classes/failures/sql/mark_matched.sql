UPDATE failures f SET matched = true, context = NULL, error_type = new.error_type, error_text = new.error_text, stack = new.stack
FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[]) AS new (id, error_type, error_text, stack)
WHERE f.id = new.id AND f.id = ANY(ARRAY(SELECT id FROM failures WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE))
  AND (f.matched, f.context, f.error_type, f.error_text, f.stack) IS DISTINCT FROM (true, NULL, new.error_type, new.error_text, new.stack)
