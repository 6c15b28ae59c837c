-- Up to $4 sends of replay $1 in state $2, after message $3, with what is known of their copies in
-- SQS. A native redrive has only stage 1.
SELECT
    s AS "row!: SendRow",
    exists(
        SELECT FROM copies
        WHERE message_id = s.message_id AND state = 'present'
    ) AS "is_present!",
    has_vanished(s.message_id) AS "has_vanished!",
    (SELECT payload_digest FROM arrivals WHERE id = copy_of(s.message_id)) AS copy_digest
FROM sends s
WHERE replay_id = $1 AND state = $2 AND (stage, message_id) > (1, $3)
ORDER BY stage, message_id
LIMIT $4
