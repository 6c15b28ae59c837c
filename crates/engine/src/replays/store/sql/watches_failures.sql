-- When a consumer last reported a failure for a send of replay $1 in queue $3, and for how many
-- messages of stage $2.
--
-- LIMIT keeps it one lookup for each failure. As a join, Postgres may read all the sends of a
-- replay that is newer than the statistics.
SELECT
    max(f.reported_at) AS latest,
    count(DISTINCT s.message_id) FILTER (WHERE s.stage = $2) AS "in_stage!"
FROM failures f, LATERAL (SELECT * FROM sends WHERE id_digest = f.id_digest LIMIT 1) s
WHERE NOT f.matched
    AND f.reported_at > (SELECT requested_at FROM replays WHERE id = $1)
    AND (NOT f.confined OR f.queue_id = $3)
    AND s.replay_id = $1
    AND s.state = 'sent'
