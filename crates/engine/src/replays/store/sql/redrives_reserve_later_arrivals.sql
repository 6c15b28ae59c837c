-- Adds to replay $1 what has been parked in queue $2 since its request, because AWS moves that too.
-- $3 has the ARNs of the plan's destinations. Needs the queue's lock.
WITH later AS (
    UPDATE messages
    SET state = 'reserved'
    WHERE queue_id = $2 AND state = 'parked' AND copy_of(id) IS NOT NULL
    RETURNING id, class_id
),

shared AS (
    INSERT INTO replay_classes AS known
    SELECT $1, class_id, count(*)
    FROM later
    GROUP BY class_id
    ON CONFLICT (replay_id, class_id) DO UPDATE
        SET messages = known.messages + excluded.messages
),

joined AS (
    INSERT INTO sends (replay_id, message_id, stage, destination, content_digest, size)
    SELECT
        $1, id, 1,
        coalesce(array_position($3, source_arn), 1) - 1,
        verbatim_digest, verbatim_size
    FROM later
    JOIN arrivals USING (id)
)

UPDATE stages
SET size = size + (SELECT count(*) FROM later)
WHERE replay_id = $1
