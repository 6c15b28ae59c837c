-- Copies the hold of each class in $1 to the class beside it in $2, unless that has one. Needs the
-- queue's lock.
UPDATE classes c
SET
    held_by = held.held_by,
    hold_reason = held.hold_reason,
    hold_is_shared = held.hold_is_shared,
    hold_from = nullif(coalesce(held.hold_from, held.id), c.id)
FROM unnest($1::bigint[], $2::bigint[]) AS moves (old, new)
JOIN classes held ON held.id = old
WHERE c.id = new AND c.held_by IS NULL AND held.held_by IS NOT NULL
RETURNING held.id AS old, c.id AS new
