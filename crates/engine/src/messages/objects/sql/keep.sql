-- Puts an object's record behind that of its letter, whose bytes stay as they are. It changes
-- nothing if the arrival has its object already, or has been given another key or removed. Needs
-- the queue's lock.
--
-- $1 arrival; $2 key; $3 the object's record; $4 state; $5 size.
WITH kept AS (
    UPDATE arrivals
    SET sealed = '\x02'::bytea || int4send(length(sealed)) || sealed || $3::bytea
    WHERE id = $1 AND key_id = $2 AND substr(sealed, 1, 1) = '\x01'
    RETURNING id
)

UPDATE s3_objects
SET state = $4, size = $5, due_at = NULL
WHERE arrival_id = (SELECT id FROM kept)
