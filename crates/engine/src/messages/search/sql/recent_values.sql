-- The commonest values of a filter among the newest messages of the largest classes.
--
-- $1 name of the filter; $2 start of the value, in lower case; $3 rows; $4 scope.
SELECT value AS "value!"
FROM
    (SELECT id FROM classes WHERE is_within(queue_id, $4) ORDER BY open DESC, id DESC LIMIT 20) c,
    sample_of(c.id, 150) a,
    LATERAL (
        SELECT jsonb_array_elements_text(key_values(a.business_keys))
        WHERE $1 = 'key'
        UNION ALL
        SELECT
            CASE $1
                WHEN 'field' THEN facet
                WHEN 'has' THEN split_part(facet, '=', 1)
                WHEN 'lacks' THEN split_part(facet, '=', 1)
                ELSE substr(facet, length($1) + 2)
            END
        FROM unnest(a.facets) AS facet
        WHERE facet LIKE CASE
                WHEN $1 = 'field' THEN '/%=%'
                WHEN $1 IN ('has', 'lacks') THEN '/%'
                ELSE $1 || '=%'
            END
    ) AS found (value)
WHERE starts_with(lower(value), $2)
GROUP BY value
ORDER BY count(*) DESC, value
LIMIT $3
