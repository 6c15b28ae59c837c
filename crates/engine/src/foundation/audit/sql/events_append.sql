WITH event AS (
    INSERT INTO audit_events SELECT ($1::audit_events).* RETURNING seq, hash
), reason AS (
    INSERT INTO audit_reasons (seq, salt, text) SELECT seq, $2, $3 FROM event WHERE $3::text IS NOT NULL
)
UPDATE audit_head SET seq = event.seq, hash = event.hash FROM event
