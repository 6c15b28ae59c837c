-- Adds a token. One that is made with another has that one's roles unless it names its own, and
-- does not outlast it.
--
-- $1 account; $2 hash; $3 label; $4 the token that made it; $5 roles; $6 expiry.
INSERT INTO api_tokens (account_id, hash, label, made_with, roles, expires_at)
VALUES (
    $1, $2, $3::bytea, $4,
    coalesce($5, (SELECT roles FROM api_tokens WHERE id = $4)),
    least($6, (SELECT expires_at FROM api_tokens WHERE id = $4))
)
RETURNING id, account_id, label AS "label: MaybeSealed", roles, created_at, expires_at, used_at
