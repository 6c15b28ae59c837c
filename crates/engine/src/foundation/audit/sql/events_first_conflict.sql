SELECT actor, action, subject, detail FROM audit_events
WHERE seq = ANY(ARRAY(
        SELECT seq FROM audit_events WHERE subject = $3 AND seq > $1
        UNION ALL SELECT seq FROM message_events WHERE message_id = $4 AND seq > $1))
  AND action = ANY($2) AND ($5::text IS NULL OR detail = $5)
  AND xmin IS DISTINCT FROM pg_current_xact_id_if_assigned()::xid
ORDER BY seq LIMIT 1
