UPDATE classes c SET hold_is_shared = true
FROM unnest($1::bigint[], $2::bigint[]) AS moves (old, new) JOIN classes held ON held.id = old
WHERE c.id = new AND held.held_by IS NOT NULL AND (c.held_by <> held.held_by OR held.hold_is_shared)
