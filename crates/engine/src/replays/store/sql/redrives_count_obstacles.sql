-- Counts the copies in queue $1 that AWS must not move for replay $2: those that are held, that a
-- later copy has replaced, or whose message is neither parked nor waiting in this replay.
SELECT count(*) AS "count!"
FROM copies c
JOIN messages m ON m.id = c.message_id
LEFT JOIN sends s ON s.replay_id = $2 AND s.message_id = m.id
WHERE c.queue_id = $1
    AND c.state <> 'vanished'
    AND (
        m.id IN (SELECT held_among(ARRAY(SELECT message_id FROM copies WHERE queue_id = $1)))
        OR c.arrival_id <> copy_of(m.id)
        OR coalesce(s.state <> 'waiting', m.state <> 'parked')
    )
