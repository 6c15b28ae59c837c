-- The latest $3 decisions on class $1 before $2, without notes, refusals and exports. Relies on the
-- index on audit_events (subject, seq).
SELECT e.at, e.actor, e.action, e.detail, r.text AS "reason?"
FROM audit_events e
LEFT JOIN audit_reasons r USING (seq)
WHERE e.subject = 'class/' || $1::bigint
    AND e.action NOT IN (
        'note.add', 'note.correct', 'access.refused', 'message.export', 'message.export_keys'
    )
    AND ($2::timestamptz IS NULL OR e.at < $2)
ORDER BY e.seq DESC
LIMIT $3
