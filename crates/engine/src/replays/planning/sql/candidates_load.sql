-- What planning needs to know of each message. The CASE and AND guards spare a lookup for each
-- message where the answer is already known.
--
-- $1 messages; $2 whether they go verbatim; $3 whether they go with their earlier edits;
-- $4 lists of keys that are already applied.
SELECT
    m.id, m.class_id, a.remarks, a.source_arn, a.group_digest, m.returns,
    a.claimed_destination AS "claimed_destination?: SealedText",
    CASE
        WHEN $3 AND e.id IS NOT NULL THEN e.size
        WHEN $2 THEN a.verbatim_size
        ELSE a.original_size
    END AS size,
    coalesce(a.original_digest <> a.verbatim_digest, TRUE) AS "is_wrapped!",
    date_part('epoch', now() - m.sent_at) AS "age_seconds!",
    keys_hash(a.key_digests),
    CASE
        WHEN m.group_digest IS NOT NULL THEN ahead_in_group(m, '{parked,reserved,in_doubt}')
    END AS ahead,
    q.restored_at IS NOT NULL AND may_have_been_sent(m, q.restored_at) AS "restored!",
    m.id IN (SELECT h.message_id FROM holds_among($1) h) AS "held!",
    m.id IN (SELECT maybe_held_among($1)) AS "may_be_held!",
    cardinality($4::bigint[]) > 0
    AND EXISTS (
        SELECT FROM key_lists l
        WHERE l.id = ANY($4)
            AND listed_as(a.key_digests, l.id, l.pointer_digest) IS NOT NULL
    ) AS "applied!",
    cardinality($4) > 0
    AND EXISTS (
        SELECT FROM key_lists l
        WHERE l.id = ANY($4) AND NOT can_be_checked(a.key_digests, l)
    ) AS "unchecked!",
    q.mode = 'copy' AND copy_of(m.id) IS NOT NULL AS "in_sqs!",
    q.mode = 'copy' AND has_vanished(m.id) AS "vanished!",
    FALSE AS "object_gone!",
    e.id IS NOT NULL AS "edited_before!",
    $3 AND e.id IS NOT NULL AS "edited!",
    CASE WHEN $3 THEN e.id END AS edit_id,
    NULL::text AS edit_failure
FROM messages m
JOIN arrivals a USING (id)
JOIN queues q ON q.id = m.queue_id
LEFT JOIN edits e
    ON e.id = CASE
        WHEN m.returns > 0
            THEN (
                SELECT edit_id
                FROM sends
                WHERE message_id = m.id AND stage > 0 AND state = 'returned'
                ORDER BY replay_id DESC
                LIMIT 1
            )
    END
WHERE m.id = ANY($1)
ORDER BY m.id
