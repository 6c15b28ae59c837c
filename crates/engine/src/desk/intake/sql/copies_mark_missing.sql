-- Marks the copies in queue $1 that are not among the SQS ids in $2: as unseen if the sweep was
-- partial ($3), or else as vanished.
UPDATE copies
SET state = CASE WHEN $3 THEN 'unseen' ELSE 'vanished' END::copy_state
WHERE arrival_id = ANY(
        ARRAY(
            SELECT arrival_id
            FROM copies
            WHERE queue_id = $1 AND (state = 'present' OR state = 'unseen' AND NOT $3)
            EXCEPT
            SELECT id
            FROM arrivals
            WHERE queue_id = $1 AND sqs_message_id = ANY($2)
        )
    )
