-- The classes that have the most of a burst's waiting messages. It counts messages, but runs only
-- the few times that a burst is said. A message arrives a little before the look that sees it.
--
-- $1 queue; $2 when the burst was first seen; $3 whether its failures were recent when they
-- arrived; $4 the seconds for which one is; $5 how many classes.
SELECT
    class_id AS id,
    count(*) AS "messages!",
    count(*) OVER () AS "causes!"
FROM messages
WHERE queue_id = $1
    AND state IN ('parked', 'reserved', 'in_doubt')
    AND arrived_at >= to_timestamp($2) - interval '10 seconds'
    AND (failed_at > arrived_at - make_interval(secs => $4)) = $3
GROUP BY class_id
ORDER BY count(*) DESC, class_id
LIMIT $5
