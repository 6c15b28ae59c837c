WITH seen AS (
    SELECT id, message_id, sqs_message_id FROM arrivals WHERE queue_id = $1 AND sqs_message_id = ANY($2)
), noted AS (
    INSERT INTO copies SELECT id, message_id, $1 FROM seen
    ON CONFLICT (arrival_id) DO UPDATE SET state = 'present' WHERE copies.state <> 'present'
), renewed AS (
    UPDATE intake_health SET sweeping_until = now() + interval '20 seconds' WHERE queue_id = $1
)
SELECT sqs_message_id FROM seen
WHERE (SELECT state IN ('replayed', 'discarded') FROM messages WHERE id = seen.message_id)
   OR EXISTS (SELECT FROM arrivals later WHERE later.message_id = seen.message_id AND later.id > seen.id)
