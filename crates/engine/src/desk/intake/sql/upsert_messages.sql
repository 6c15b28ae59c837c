-- Makes the message of each arrival, or counts a return if it exists. Of several arrivals of one
-- message, the last with an error gives the class. Needs the queue's lock.
--
-- $1 queue; $2 messages; $3 classes; $4 group digests; $5 whether each has an error.
INSERT INTO messages AS m (id, queue_id, class_id, group_digest, returns)
SELECT DISTINCT ON (new.id)
    new.id, $1,
    (SELECT coalesce(root_id, id) FROM classes WHERE id = class),
    grouped,
    count(*) OVER (PARTITION BY new.id) - 1
FROM unnest(
        $2::bigint[], $3::bigint[], $4::bytea[], $5::bool[]
    ) WITH ORDINALITY AS new (id, class, grouped, has_error, place)
ORDER BY new.id, has_error DESC, place DESC
ON CONFLICT (id) DO UPDATE
    SET class_id = excluded.class_id, returns = m.returns + excluded.returns + 1, arrived_at = now()
