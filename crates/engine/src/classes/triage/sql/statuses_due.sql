-- The resolved classes that have failed again and the snoozes that are over, or only class $1 if it
-- is one. Relies on the partial indexes on the status of classes.
SELECT id, status AS "status: ClassStatus", fixed_in, excused_until
FROM classes
WHERE ($1::bigint IS NULL OR id = $1)
    AND (
        (status = 'resolved' AND last_seen > excused_until)
        OR (status = 'snoozed' AND (snoozed_until <= now() OR wakes_at_total <= failures))
    )
