-- Counts by queue and state at most $2 of the messages that filter $1 selects. With $3, only the
-- newest above that id. Needs a plan made for these values.
SELECT
    (SELECT name FROM queues WHERE id = queue_id) AS "queue!",
    count(*) FILTER (WHERE state = 'parked') AS "parked!",
    count(*) FILTER (WHERE state = 'reserved') AS "reserved!",
    count(*) FILTER (WHERE state = 'replayed') AS "replayed!",
    count(*) FILTER (WHERE state = 'in_doubt') AS "in_doubt!",
    count(*) FILTER (WHERE state = 'discarded') AS "discarded!"
FROM (
    SELECT queue_id, state
    FROM selected($1)
    WHERE $3::bigint IS NULL OR id > $3
    ORDER BY CASE WHEN $3 IS NOT NULL THEN id END DESC
    LIMIT $2
) m
GROUP BY queue_id
ORDER BY queue_id
