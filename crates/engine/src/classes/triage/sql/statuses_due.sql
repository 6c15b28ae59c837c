SELECT id, status AS "status: ClassStatus", fixed_in, excused_until FROM classes
WHERE ($1::bigint IS NULL OR id = $1) AND (status = 'resolved' AND last_seen > excused_until
    OR status = 'snoozed' AND (snoozed_until <= now() OR wakes_at_total <= failures))
