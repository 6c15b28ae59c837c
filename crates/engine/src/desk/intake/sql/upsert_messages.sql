INSERT INTO messages AS m (id, queue_id, class_id, group_digest, returns)
SELECT DISTINCT ON (new.id) new.id, $1, (SELECT coalesce(root_id, id) FROM classes WHERE id = class), grouped,
    count(*) OVER (PARTITION BY new.id) - 1
FROM unnest($2::bigint[], $3::bigint[], $4::bytea[], $5::bool[]) WITH ORDINALITY AS new (id, class, grouped, has_error, place)
ORDER BY new.id, has_error DESC, place DESC
ON CONFLICT (id) DO UPDATE SET class_id = excluded.class_id, returns = m.returns + excluded.returns + 1, arrived_at = now()
