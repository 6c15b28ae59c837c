-- The business keys of the messages that filter $1 selects, with counts by state: $3 rows after the
-- first $2. A value is one key in whichever fields it is, as it is to a search, and a message
-- counts once for it. Shorter keys come first, which puts numbers in their order.
SELECT
    value, array_remove(array_agg(DISTINCT pointer), NULL) AS "pointers!",
    count(value) OVER () AS "keys!",
    coalesce(sum(count(*)) FILTER (WHERE value IS NULL) OVER (), 0)::bigint AS "without_key!",
    count(*) FILTER (WHERE is_first AND state = 'parked') AS "parked!",
    count(*) FILTER (WHERE is_first AND state = 'reserved') AS "reserved!",
    count(*) FILTER (WHERE is_first AND state = 'replayed') AS "replayed!",
    count(*) FILTER (WHERE is_first AND state = 'in_doubt') AS "in_doubt!",
    count(*) FILTER (WHERE is_first AND state = 'discarded') AS "discarded!"
FROM (
    SELECT
        state, pointer, value,
        row_number() OVER (PARTITION BY value, m.id) = 1 AS is_first
    FROM selected($1) m
    LEFT JOIN jsonb_to_recordset(
        (SELECT business_keys FROM arrivals WHERE id = m.id)
    ) AS k (pointer text, value text) ON TRUE
) keyed
GROUP BY value
ORDER BY min(pointer COLLATE "C"), length(value), value COLLATE "C"
LIMIT
    $3
    OFFSET $2
