SELECT s.replay_id, s.message_id, s.stage, s.state AS "outcome: SendState", s.detail, s.tried_at, s.sqs_message_id,
    (SELECT id FROM edits WHERE id = s.edit_id AND key_id <> 0) AS edit_id,
    a.preview, key_values(a.business_keys) AS "business_keys!: Json<Vec<String>>",
    (SELECT CASE WHEN $6 THEN plan #> '{rehearsal,destination}' ELSE plan -> 'destinations' -> s.destination END ->> 'name'
     FROM replays WHERE id = s.replay_id) AS "destination!"
FROM sends s JOIN arrivals a ON a.id = s.message_id
WHERE ($1::bigint IS NULL OR s.replay_id = $1) AND ($2::send_state IS NULL OR s.state = $2)
  AND (s.replay_id, s.message_id) > ($3, $4) AND CASE WHEN $6 THEN s.stage = 0 ELSE s.stage > 0 END
  AND is_within(a.queue_id, $7) AND (NOT $8 OR s.state IN ('refused', 'released'))
ORDER BY s.replay_id, s.message_id LIMIT $5
