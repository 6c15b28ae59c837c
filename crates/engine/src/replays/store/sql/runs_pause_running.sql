-- Pauses the running replays in the scope ($3) with status $2: all, or those among $1. The
-- subquery locks them in the order of their ids, so that two writers never wait for each other.
UPDATE replays
SET state = 'paused', status = $2, due_at = CASE WHEN lease IS NULL THEN now() ELSE due_at END
WHERE id = ANY(
        ARRAY(
            SELECT id
            FROM replays
            WHERE state = 'running'
                AND is_within(queue_id, $3)
                AND ($1::bigint[] IS NULL OR id = ANY($1))
            ORDER BY id
            FOR NO KEY UPDATE
        )
    )
RETURNING id
