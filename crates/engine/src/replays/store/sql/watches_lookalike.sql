-- A new message in queue $3 that was parked after stage $2 of replay $1 sent one with the same
-- business keys, and that one. Each side's keys are hashed once, and the stage is read only if
-- there is such a new message with keys.
WITH parked AS MATERIALIZED (
    SELECT m.id, m.arrived_at, keys_hash(a.key_digests) AS keys
    FROM messages m
    JOIN arrivals a USING (id)
    WHERE m.arrived_at > (SELECT requested_at FROM replays WHERE id = $1)
        AND m.queue_id = $3
        AND m.state = 'parked'
        AND m.returns = 0
        AND a.source_arn IS NULL
),

sent AS MATERIALIZED (
    SELECT s.message_id, s.tried_at, keys_hash(a.key_digests) AS keys
    FROM sends s
    JOIN arrivals a ON a.id = s.message_id
    WHERE s.replay_id = $1
        AND s.state = 'sent'
        AND s.stage = $2
        AND EXISTS (SELECT FROM parked WHERE keys IS NOT NULL)
)

SELECT parked.id AS "parked!", sent.message_id AS "sent!"
FROM (SELECT DISTINCT ON (keys) * FROM parked ORDER BY keys, arrived_at DESC) parked
JOIN sent USING (keys)
WHERE parked.arrived_at > sent.tried_at
LIMIT 1
