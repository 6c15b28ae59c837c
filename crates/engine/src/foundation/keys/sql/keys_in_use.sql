SELECT id, fingerprint, lasting_key, (id = current_key()) IS TRUE
    OR (SELECT min(key_id) FROM arrivals WHERE key_id >= k.id) IS NOT DISTINCT FROM k.id
    OR EXISTS (SELECT FROM edits WHERE key_id = k.id) OR EXISTS (SELECT FROM replays WHERE request_key_id = k.id) AS "is_needed!"
FROM secret_keys k ORDER BY id
