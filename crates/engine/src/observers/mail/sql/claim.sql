-- Claims a due mail for 40 seconds. Only a person's oldest can be claimed, so theirs arrive in
-- order, and an address that fails takes up one sender at most.
UPDATE mail_outbox
SET due_at = now() + interval '40 seconds'
WHERE (account_id, seq) = (
        SELECT account_id, seq
        FROM mail_outbox
        WHERE due_at <= now()
            AND (account_id, seq) IN (
                SELECT account_id, min(seq) FROM mail_outbox GROUP BY account_id
            )
        ORDER BY due_at
        LIMIT 1
        FOR UPDATE SKIP LOCKED
    )
RETURNING account_id, seq, failures
