WITH found AS (
    SELECT * FROM sends WHERE sqs_message_id = ANY($2)
    UNION
    SELECT s.* FROM unnest($3::bigint[], $4::bigint[]) AS marker (replay, message),
        LATERAL (SELECT * FROM sends WHERE replay_id = replay AND message_id = message LIMIT 2) s
    UNION
    SELECT s.* FROM (SELECT DISTINCT unnest($5::bytea[])) AS payload (digest), LATERAL (
        SELECT * FROM sends
        WHERE payload_digest = digest AND (stage = 0) = $6 AND tried_at > now() - interval '14 days'
          AND (SELECT queue_id FROM replays WHERE id = replay_id) = $1
        ORDER BY tried_at DESC LIMIT cardinality($2)
    ) s
)
SELECT (found.*)::sends AS "row!: SendRow", coalesce(unsure_since, tried_at) AS "first_tried_at!",
    clock_timestamp() AS "now!", m.queue_id, m.class_id,
    (SELECT CASE WHEN $6 THEN plan #> '{rehearsal,destination}' ELSE plan -> 'destinations' -> destination END ->> 'arn'
     FROM replays WHERE id = replay_id) AS "destination_arn!"
FROM found, LATERAL (SELECT queue_id, class_id FROM messages WHERE id = message_id LIMIT 1) m
WHERE payload_digest IS NOT NULL AND (stage = 0) = $6
ORDER BY tried_at DESC, message_id
