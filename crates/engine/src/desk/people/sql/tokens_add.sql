INSERT INTO api_tokens (account_id, hash, label, made_with, roles, expires_at) VALUES ($1, $2, $3, $4,
    coalesce($5, (SELECT roles FROM api_tokens WHERE id = $4)), least($6, (SELECT expires_at FROM api_tokens WHERE id = $4)))
RETURNING id, account_id, label, roles, created_at, expires_at, used_at
