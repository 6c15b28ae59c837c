-- Every key, and whether it is current or still seals a letter. The caller holds the lock.
--
-- Arrivals are asked for their least key from this one on, which is one step in an index. For
-- EXISTS, Postgres expects an early match, and reads the whole table for a key that is unused.
SELECT
    id, fingerprint, lasting_key, is_retired,
    coalesce(id = current_key(), FALSE)
    OR coalesce(id = (SELECT min(key_id) FROM arrivals WHERE key_id >= k.id), FALSE)
    OR EXISTS (SELECT FROM edits WHERE key_id = k.id)
    OR EXISTS (SELECT FROM replays WHERE request_key_id = k.id) AS "is_needed!"
FROM secret_keys k
ORDER BY id
