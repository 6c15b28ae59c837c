-- Counts an attempt to sign in. Changes no row if the name must wait: five tries are free, then 30
-- seconds, doubling up to 16 minutes.
INSERT INTO sign_in_attempts AS a
VALUES ($1, 1, now())
ON CONFLICT (name_digest) DO UPDATE
    SET attempts = a.attempts + 1, last_at = now()
    WHERE a.attempts < 5 OR a.last_at < now() - interval '30 seconds' * 2 ^ least(a.attempts - 5, 5)
