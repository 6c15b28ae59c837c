-- Marks the hold on a class in $2 as shared when another person's hold joins it from the class in
-- $1. Needs the queue's lock.
UPDATE classes c
SET hold_is_shared = TRUE
FROM unnest($1::bigint[], $2::bigint[]) AS moves (old, new)
JOIN classes held ON held.id = old
WHERE c.id = new AND held.held_by IS NOT NULL AND (c.held_by <> held.held_by OR held.hold_is_shared)
