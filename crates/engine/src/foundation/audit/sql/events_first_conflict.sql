-- The first event since a page was shown that conflicts with what is now asked. The events of this
-- transaction do not count. Relies on the indexes by subject and by message.
--
-- $1 after this event; $2 actions; $3 subject; $4 message; $5 detail, or null for any.
SELECT actor, action, subject, detail
FROM audit_events
WHERE seq = ANY(
        ARRAY(
            SELECT seq
            FROM audit_events
            WHERE subject = $3 AND seq > $1
            UNION ALL
            SELECT seq
            FROM message_events
            WHERE message_id = $4 AND seq > $1
        )
    )
    AND action = ANY($2)
    AND ($5::text IS NULL OR detail = $5)
    AND xmin IS DISTINCT FROM pg_current_xact_id_if_assigned()::xid
ORDER BY seq
LIMIT 1
