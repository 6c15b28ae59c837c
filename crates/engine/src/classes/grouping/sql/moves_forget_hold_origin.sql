UPDATE classes c SET hold_from = NULL
FROM unnest($1::bigint[], $2::bigint[]) AS moves (old, new) JOIN classes held ON held.id = old
WHERE c.id = new AND held.held_by IS NOT NULL AND c.hold_from <> coalesce(held.hold_from, held.id)
