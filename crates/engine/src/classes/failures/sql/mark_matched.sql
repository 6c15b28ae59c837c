-- Keeps failures with the text that their messages have masked. The subquery locks them in the
-- order of their ids, so that two writers never wait for each other.
--
-- $1 ids; $2 error types; $3 error texts; $4 stacks.
UPDATE failures f
SET
    matched = TRUE,
    context = NULL,
    error_type = new.error_type,
    error_text = new.error_text,
    stack = new.stack
FROM unnest(
        $1::bigint[], $2::bytea[], $3::bytea[], $4::bytea[]
    ) AS new (id, error_type, error_text, stack)
WHERE f.id = new.id
    AND f.id = ANY(ARRAY(SELECT id FROM failures WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE))
