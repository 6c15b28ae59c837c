-- A hold on a class in $2 forgets where it came from once another hold joins it from the class in
-- $1, so that undoing a merge does not lift it. Needs the queue's lock.
UPDATE classes c
SET hold_from = NULL
FROM unnest($1::bigint[], $2::bigint[]) AS moves (old, new)
JOIN classes held ON held.id = old
WHERE c.id = new AND held.held_by IS NOT NULL AND c.hold_from <> coalesce(held.hold_from, held.id)
