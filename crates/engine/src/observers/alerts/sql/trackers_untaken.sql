-- The queue's failing classes that have no assignee, each with its failing messages that are parked
-- and not held. It runs only when a reminder is due.
SELECT id AS "id!", messages::bigint AS "messages!"
FROM (
    SELECT
        c.id,
        least(
            c.parked,
            failing_in(c) - (SELECT coalesce(sum(h.open), 0) FROM holds_on(c.id) h)
        ) AS messages
    FROM classes c
    WHERE c.queue_id = $1 AND is_in_tab(c, 'open', NULL) AND assignee_of(c.id) IS NULL
) failing
WHERE messages > 0
