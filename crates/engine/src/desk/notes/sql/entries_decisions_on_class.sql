-- The latest $3 decisions on class $1 before $2, without notes, refusals and exports, and the
-- merges into it. Relies on the indexes on audit_events (subject, seq) and on a merge's target.
SELECT
    e.at AS "at!", e.actor AS "actor!", e.action AS "action!", e.subject AS "subject!",
    e.detail AS "detail!", r.text AS "reason?: SealedText"
FROM (
    (
        SELECT *
        FROM audit_events
        WHERE subject = 'class/' || $1::bigint
            AND action NOT IN (
                'note.add', 'note.correct', 'access.refused', 'message.export',
                'message.export_keys'
            )
            AND ($2::timestamptz IS NULL OR at < $2)
        ORDER BY seq DESC
        LIMIT $3
    )
    UNION ALL
    (
        SELECT *
        FROM audit_events
        WHERE action IN ('class.merge', 'class.unmerge')
            AND coalesce(detail::jsonb ->> 'into', detail::jsonb ->> 'from') = $1::text
            AND ($2::timestamptz IS NULL OR at < $2)
        ORDER BY seq DESC
        LIMIT $3
    )
) e
LEFT JOIN audit_reasons r USING (seq)
