-- Makes the message of each arrival ($2) in queue $1, or counts a return if it exists. Needs the
-- queue's lock. The CASE spares a call for each message whose cause no hold has been passed to.
INSERT INTO messages AS m (
    id, queue_id, own_class_id, class_id, group_digest, sent_at, failed_at, is_dated, origins,
    returns
)
SELECT DISTINCT ON (new.id)
    new.id, $1, new.class_id,
    (SELECT coalesce(root_id, id) FROM classes WHERE id = new.class_id),
    new.group_digest, new.sent_at, new.failed_at, new.is_dated,
    array_remove(ARRAY[origin_before_rule(new.class_id, new.ruled_out)], NULL) || CASE
        WHEN EXISTS (SELECT FROM holds WHERE passed_at IS NOT NULL)
            AND coalesce(new.ruled_out, (SELECT fingerprint FROM classes WHERE id = new.class_id))
            = ANY(ARRAY(SELECT unnest(fingerprints) FROM holds))
            THEN origins_under_holds(
                    array_remove(ARRAY[origin_before_rule(new.class_id, new.ruled_out)], NULL),
                    new.class_id, new.ruled_out, now()
                )
    END,
    count(*) OVER (PARTITION BY new.id) - 1
FROM unnest($2::new_message[]) WITH ORDINALITY AS new
ORDER BY new.id, new.ordinality DESC
ON CONFLICT (id) DO UPDATE
    SET
        returns = m.returns + excluded.returns + 1,
        arrived_at = now(),
        failed_at = excluded.failed_at,
        is_dated = excluded.is_dated
