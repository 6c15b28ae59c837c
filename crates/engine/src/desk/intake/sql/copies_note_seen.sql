-- Records that queue $1 holds these SQS ids ($2), and renews the sweep's turn. Gives those that can
-- go: their message is settled, or has come back as a later arrival. Relies on
-- `arrival_is_taken_in_once`.
WITH seen AS (
    SELECT id, message_id, sqs_message_id
    FROM arrivals
    WHERE queue_id = $1 AND sqs_message_id = ANY($2)
),

noted AS (
    INSERT INTO copies
    SELECT id, message_id, $1
    FROM seen
    ON CONFLICT (arrival_id) DO UPDATE
        SET state = 'present'
        WHERE copies.state <> 'present'
),

renewed AS (
    UPDATE intake_health
    SET sweeping_until = now() + interval '20 seconds'
    WHERE queue_id = $1
)

SELECT sqs_message_id
FROM seen
WHERE (SELECT state IN ('replayed', 'discarded') FROM messages WHERE id = seen.message_id)
    OR EXISTS (
        SELECT FROM arrivals later
        WHERE later.message_id = seen.message_id AND later.id > seen.id
    )
