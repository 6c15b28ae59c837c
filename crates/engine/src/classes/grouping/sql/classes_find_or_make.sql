-- The id of the class for each fingerprint in $2. A missing class is made, and one from an earlier
-- edition of its queue gets the new title, as does one whose title is from no known message. $1 is
-- the fingerprint version. Needs the queue's lock.
WITH wanted AS (
    SELECT new.*, (SELECT edition FROM queues WHERE id = queue_id)
    FROM unnest($2::new_class[]) AS new
),

known AS (
    SELECT c.id, queue_id, fingerprint
    FROM wanted
    JOIN classes c USING (queue_id, fingerprint, edition)
    WHERE c.title_from > 0
),

made AS (
    INSERT INTO classes (
        fingerprint_version, queue_id, fingerprint, title, format, has_error, permanent, looks_like,
        rule_id, first_seen, last_seen, edition, title_from
    )
    SELECT
        $1, queue_id, fingerprint, title, format, has_error, permanent, looks_like, rule_id,
        seen_at, seen_at, edition, title_from
    FROM wanted
    LEFT JOIN known USING (queue_id, fingerprint)
    WHERE known.id IS NULL
    ON CONFLICT (queue_id, fingerprint) DO UPDATE
        SET
            fingerprint_version = $1,
            edition = excluded.edition,
            title = excluded.title,
            title_from = excluded.title_from,
            permanent = excluded.permanent,
            looks_like = excluded.looks_like
    RETURNING id, queue_id, fingerprint
)

SELECT id AS "id!", queue_id AS "queue_id!", fingerprint AS "fingerprint!"
FROM known
UNION ALL
SELECT id, queue_id, fingerprint
FROM made
