-- A page of the audit trail. A null filter does not apply. Needs a plan made for these values, so
-- that the index for the filter in use serves it.
--
-- $1 actor; $2 actions; $3 subject; $4 queues; $5 messages; $6 from; $7 until; $8 after this event;
-- $9 newest first; $10 rows.
SELECT e.*, r.salt AS "reason_salt?: MaybeSealed", r.text AS "reason?: MaybeSealed"
FROM audit_events e
LEFT JOIN audit_reasons r USING (seq)
WHERE ($1::text IS NULL OR lower(actor) = lower($1))
    AND ($2::text[] IS NULL OR action = ANY($2))
    AND ($3::text IS NULL OR subject = $3)
    AND ($4::text[] IS NULL OR queue = ANY($4))
    AND (
        $5::bigint[] IS NULL
        OR e.seq = ANY(
            ARRAY(
                SELECT seq
                FROM message_events
                WHERE message_id = ANY($5)
                UNION ALL
                SELECT seq
                FROM audit_events
                WHERE subject = ANY(
                        ARRAY(
                            SELECT 'message/' || unnest($5)
                            UNION
                            SELECT 'replay/' || replay_id
                            FROM sends
                            WHERE message_id = ANY($5)
                        )
                    )
            )
        )
    )
    AND ($6::timestamptz IS NULL OR at >= $6)
    AND ($7::timestamptz IS NULL OR at < $7)
    AND ($8::bigint IS NULL OR CASE WHEN $9 THEN e.seq < $8 ELSE e.seq > $8 END)
ORDER BY CASE WHEN $9 THEN e.seq END DESC, CASE WHEN NOT $9 THEN e.seq END
LIMIT $10
