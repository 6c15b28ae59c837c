-- Every key, with a count of the letters that are sealed under it.
SELECT
    id, public_key, added_at,
    (id = current_key()) IS TRUE AS "current!",
    (SELECT count(*) FROM arrivals WHERE key_id = k.id) + (
        SELECT count(*)
        FROM edits
        WHERE key_id = k.id
    ) + (SELECT count(*) FROM replays WHERE request_key_id = k.id)
    + (SELECT count(*) FROM saved_searches WHERE key_id = k.id) AS "records!"
FROM secret_keys k
ORDER BY id
