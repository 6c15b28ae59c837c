-- Locks the cursor only if it is behind, so an idle look writes nothing. Events commit in the order
-- of `seq`, so none can turn up behind it. If mail was off, everything until now counts as read.
SELECT coalesce(c.seq, h.seq) AS "read!", h.seq AS "newest!"
FROM mail_cursor c, audit_head h
WHERE c.seq IS NULL OR c.seq < h.seq
FOR UPDATE OF c SKIP LOCKED
