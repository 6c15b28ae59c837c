-- Merges class $1 into $2, or unmerges it if that is null. The classes below it get the new root
-- too. Needs the queue's lock.
WITH RECURSIVE family (id) AS (
    SELECT $1::bigint
    UNION ALL
    SELECT c.id
    FROM classes c
    JOIN family ON c.merged_into = family.id
)

UPDATE classes
SET
    merged_into = CASE WHEN id = $1 THEN $2 ELSE merged_into END,
    merged_at = CASE WHEN id <> $1 THEN merged_at WHEN $2 IS NOT NULL THEN clock_timestamp() END,
    root_id = nullif(coalesce((SELECT p.root_id FROM classes p WHERE p.id = $2), $2, $1), id)
WHERE id IN (SELECT id FROM family)
