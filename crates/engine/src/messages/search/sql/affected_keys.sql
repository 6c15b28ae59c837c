-- The business keys of the messages that filter $1 selects, with counts by state: $3 rows after the
-- first $2. Shorter keys come first, which puts numbers in their order.
SELECT
    pointer, value, count(value) OVER () AS "keys!",
    coalesce(sum(count(*)) FILTER (WHERE value IS NULL) OVER (), 0)::bigint AS "without_key!",
    count(*) FILTER (WHERE state = 'parked') AS "parked!",
    count(*) FILTER (WHERE state = 'reserved') AS "reserved!",
    count(*) FILTER (WHERE state = 'replayed') AS "replayed!",
    count(*) FILTER (WHERE state = 'in_doubt') AS "in_doubt!",
    count(*) FILTER (WHERE state = 'discarded') AS "discarded!"
FROM selected($1) m
LEFT JOIN jsonb_to_recordset(
    (SELECT business_keys FROM arrivals WHERE id = m.id)
) AS k (pointer text, value text) ON TRUE
GROUP BY pointer, value
ORDER BY pointer COLLATE "C", length(value), value COLLATE "C"
LIMIT
    $3
    OFFSET $2
