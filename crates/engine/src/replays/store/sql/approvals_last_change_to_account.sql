-- The latest event by which actor $1 let account $2 in, or set its roles or password.
SELECT at, action, detail
FROM audit_events
WHERE subject = $2
    AND lower(actor) = lower($1)
    AND action IN ('account.add', 'account.set_roles', 'account.set_password', 'account.enable')
ORDER BY seq DESC
LIMIT 1
