-- Claims the objects that have been due for longest. A claim lasts longer with each try, in case
-- it is the object that keeps a try from ending.
--
-- $1 queues; $2 rows.
UPDATE s3_objects
SET tries = tries + 1, due_at = now() + least(tries + 1, 120) * interval '30 seconds'
WHERE arrival_id = ANY(
        ARRAY(
            SELECT arrival_id
            FROM s3_objects
            WHERE due_at <= now() AND queue_id = ANY($1)
            ORDER BY due_at
            LIMIT $2
            FOR NO KEY UPDATE SKIP LOCKED
        )
    )
RETURNING arrival_id, queue_id, tries
