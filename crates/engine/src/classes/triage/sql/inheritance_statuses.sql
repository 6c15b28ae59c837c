-- Each successor ($2) takes the status of the class beside it ($1), unless it has one of its own or
-- that would hide a message which was waiting there before $3. Of several, it takes the one that
-- hides the least. Needs the queue's lock.
WITH given AS (
    SELECT DISTINCT ON (successor) successor, old.*
    FROM
        unnest($1::bigint[], $2::bigint[]) AS pairs (class, successor),
        LATERAL (SELECT * FROM classes WHERE id = class LIMIT 1) old
    WHERE old.status <> 'open'
    ORDER BY
        successor, old.status = 'resolved', old.status = 'snoozed', old.status_at DESC, old.id
)

UPDATE classes c
SET
    status = given.status,
    status_at = given.status_at,
    snoozed_until = given.snoozed_until,
    snoozed_for = given.snoozed_for,
    fixed_in = given.fixed_in,
    regrouped_at = $3,
    unchecked_from = CASE WHEN given.status <> 'came_back' THEN given.status_at END
FROM given
WHERE c.id = given.successor
    AND c.status = 'open'
    AND c.merged_into IS NULL
    AND NOT EXISTS (
        SELECT FROM messages
        WHERE class_id = c.id AND state IN ('parked', 'reserved', 'in_doubt') AND arrived_at < $3
    )
