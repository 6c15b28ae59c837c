-- A class of queue $1 whose fingerprint no message has confirmed in this edition takes the one that
-- most of its arrivals in $2 have now, if no class has that. Gives those classes. Needs the
-- queue's lock.
--
-- A class on hold leaves a fingerprint that it would share, because its hold is not for the other's
-- messages. Of the rest, one with a status comes first, since messages that join it stay in view.
WITH changes AS MATERIALIZED (
    SELECT
        old.fingerprint AS old, new.fingerprint AS new, count(*) AS arrivals,
        min(new.format) AS format, bool_or(new.has_error) AS has_error,
        count(*) OVER (PARTITION BY new.fingerprint) > 1 AS is_shared
    FROM unnest($2::reread_arrival[]) AS new, stored_cause(new.id) old
    GROUP BY 1, 2
),

commonest AS MATERIALIZED (
    SELECT DISTINCT ON (old) *
    FROM changes
    ORDER BY old, old = new DESC, arrivals DESC, new
),

chosen AS (
    SELECT DISTINCT ON (new) c.id, new, commonest.format, commonest.has_error
    FROM
        commonest,
        LATERAL (SELECT * FROM classes WHERE queue_id = $1 AND fingerprint = old LIMIT 1) c
    WHERE c.rule_id IS NULL
        AND c.edition < (SELECT edition FROM queues WHERE id = $1)
        AND (SELECT id FROM classes WHERE queue_id = $1 AND fingerprint = new) IS NULL
        AND NOT (is_shared AND c.id IN (SELECT class_id FROM holds))
    ORDER BY new, c.merged_into IS NULL DESC, c.status <> 'open' DESC, arrivals DESC, c.id
)

UPDATE classes c
SET
    fingerprint = new,
    format = chosen.format,
    has_error = chosen.has_error,
    edition = (SELECT edition FROM queues WHERE id = $1)
FROM chosen
WHERE c.id = chosen.id
RETURNING c.id AS "id!"
