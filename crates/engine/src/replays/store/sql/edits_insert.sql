-- Stores edits, and gives their ids in the order of their messages.
--
-- $1 messages; $2 keys; $3 sealed bytes; $4 digests; $5 sizes.
WITH made AS (
    INSERT INTO edits (message_id, key_id, sealed, content_digest, size)
    SELECT *
    FROM unnest($1::bigint[], $2::smallint[], $3::bytea[], $4::bytea[], $5::int[])
    RETURNING id, message_id
)

SELECT id
FROM made
ORDER BY message_id
