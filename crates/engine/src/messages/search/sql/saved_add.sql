-- Saves a search. The same one again is kept from now, and under the current key.
--
-- $1 reference; $2 key; $3 sealed bytes.
INSERT INTO saved_searches (reference, key_id, sealed)
VALUES ($1, $2, $3)
ON CONFLICT (reference) DO UPDATE
    SET key_id = excluded.key_id, sealed = excluded.sealed, saved_at = now()
