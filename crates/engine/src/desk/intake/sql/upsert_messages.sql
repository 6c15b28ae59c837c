-- Makes the message of each arrival ($2) in queue $1, or counts a return if it exists. Needs the
-- queue's lock.
INSERT INTO messages AS m (
    id, queue_id, own_class_id, class_id, group_digest, sent_at, failed_at, is_dated, origins,
    returns
)
SELECT DISTINCT ON (new.id)
    new.id, $1, new.class_id,
    (SELECT coalesce(root_id, id) FROM classes WHERE id = new.class_id),
    new.group_digest, new.sent_at, new.failed_at, new.is_dated,
    array_remove(ARRAY[origin_before_rule(new.class_id, new.ruled_out)], NULL),
    count(*) OVER (PARTITION BY new.id) - 1
FROM unnest($2::new_message[]) WITH ORDINALITY AS new
ORDER BY new.id, new.ordinality DESC
ON CONFLICT (id) DO UPDATE
    SET
        returns = m.returns + excluded.returns + 1,
        arrived_at = now(),
        failed_at = excluded.failed_at,
        is_dated = excluded.is_dated
