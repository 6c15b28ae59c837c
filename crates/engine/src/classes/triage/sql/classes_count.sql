-- Counts the classes in a tab, up to a limit. `is_in_tab` is inlined in a plan made for these
-- values, so that an index serves each tab.
--
-- $1 tab; $2 queue, or null; $3 account; $4 scope; $5 limit; $6 only these classes, or null.
SELECT count(*) AS "count!"
FROM (
    SELECT FROM classes c
    WHERE open + replayed + discarded > 0
        AND ($2::int IS NULL OR queue_id = $2)
        AND is_within(queue_id, $4)
        AND is_in_tab(c, $1, (SELECT classes_assigned_to($3)))
        AND ($6::bigint[] IS NULL OR id = ANY($6))
    LIMIT $5
) found
