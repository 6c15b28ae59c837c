SELECT DISTINCT ON (place) place AS "place!", f.id, f.error_type, f.error_text, f.stack
FROM unnest($1::int[], $2::text[], $3::int[], $4::bool[]) AS names (place, name, queue, is_alias),
    LATERAL (SELECT * FROM failures WHERE message_id = name AND ((queue_id = queue) IS NOT FALSE OR NOT is_alias AND NOT confined) OFFSET 0) f
ORDER BY place, f.failed_at DESC, f.id DESC
