-- Records which classes of queue $1 the arrivals ($2) are about to leave for which. Gives the pairs
-- that are new to this regrouping ($3), but for a rule's class, which stands for no one cause.
-- Needs the queue's lock, and the classes to have been made.
WITH causes AS MATERIALIZED (
    SELECT
        old.class_id, coalesce('rule/' || new.rule_id, new.fingerprint) AS fingerprint,
        count(*) AS arrivals
    FROM unnest($2::reread_arrival[]) AS new, stored_cause(new.id) old
    GROUP BY 1, 2
),

pairs AS MATERIALIZED (
    SELECT class_id, c.id AS successor_id, c.rule_id, arrivals
    FROM
        causes,
        LATERAL (
            SELECT id, rule_id
            FROM classes
            WHERE queue_id = $1 AND fingerprint = causes.fingerprint
            LIMIT 1
        ) c
    WHERE c.id <> class_id
),

untold AS (
    INSERT INTO untold_successions
    SELECT class_id, successor_id FROM pairs
),

recorded AS (
    INSERT INTO successions AS known
    SELECT class_id, successor_id, $3, arrivals FROM pairs
    ON CONFLICT (class_id, successor_id) DO UPDATE
        SET since = excluded.since, arrivals = known.arrivals + excluded.arrivals
)

SELECT
    p.class_id AS "class!", p.successor_id AS "successor!",
    c.merged_into IS NOT NULL
    OR EXISTS (SELECT FROM classes WHERE merged_into = p.class_id) AS "is_in_a_merge!"
FROM pairs p, LATERAL (SELECT * FROM classes WHERE id = p.class_id LIMIT 1) c
WHERE p.rule_id IS NULL
    AND c.rule_id IS NULL
    AND $3 IS DISTINCT FROM (
        SELECT since
        FROM successions
        WHERE class_id = p.class_id AND successor_id = p.successor_id
    )
ORDER BY p.class_id, p.successor_id
