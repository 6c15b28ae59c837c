-- Every table that has columns of the type `sealed_text`, with those columns. All names are quoted
-- for use in a statement.
SELECT
    c.oid::regclass::text AS "name!",
    array_agg(quote_ident(a.attname) ORDER BY a.attnum) AS "columns!",
    pg_relation_size(c.oid) / current_setting('block_size')::bigint AS "pages!"
FROM pg_attribute a
JOIN pg_class c ON c.oid = a.attrelid
WHERE a.atttypid = 'sealed_text'::regtype AND c.relkind = 'r' AND pg_table_is_visible(c.oid)
GROUP BY c.oid
ORDER BY c.oid
