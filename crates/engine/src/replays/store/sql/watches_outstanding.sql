-- For each of the $3 destinations, the messages of stage $2 of replay $1 that it has been given, or
-- may have, and that have not come back.
SELECT coalesce(messages, 0) AS "messages!"
FROM generate_series(0, $3::int - 1) AS destination
LEFT JOIN (
    SELECT destination, count(*) AS messages
    FROM sends
    WHERE replay_id = $1 AND state IN ('sent', 'in_doubt') AND stage = $2
    GROUP BY destination
) counted USING (destination)
ORDER BY destination
