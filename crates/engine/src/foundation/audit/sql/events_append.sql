-- Appends event $1, with its reason ($3) and that reason's salt ($2) if it has one, and moves the
-- head. The caller has locked `audit_head`.
WITH event AS (
    INSERT INTO audit_events
    SELECT ($1::audit_events).*
    RETURNING seq, hash
),

reason AS (
    INSERT INTO audit_reasons (seq, salt, text)
    SELECT seq, $2::bytea, $3::bytea
    FROM event
    WHERE $3::bytea IS NOT NULL
)

UPDATE audit_head
SET seq = event.seq, hash = event.hash
FROM event
