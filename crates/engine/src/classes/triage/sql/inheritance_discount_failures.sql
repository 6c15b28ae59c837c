-- From now on, only what has arrived since $2 can end the snooze or resolution of these classes
-- ($1), or of those that they are merged into. A snooze keeps what it has counted until then.
-- Needs the queue's lock.
UPDATE classes c
SET
    regrouped_at = $2,
    snoozed_for = CASE
        WHEN snoozed_for IS NOT NULL
            THEN snoozed_for - (
                    SELECT count(*)
                    FROM failed_since_status(c, '-infinity') AS failed
                    WHERE (SELECT arrived_at FROM messages WHERE id = failed) < $2
                )
    END
WHERE id = ANY(ARRAY(SELECT l.id FROM unnest($1::bigint[]) AS class, lineage(class) l))
    AND status IN ('snoozed', 'resolved')
    AND regrouped_at IS DISTINCT FROM $2
