-- What class $1 has had since its status was set. Relies on the index on messages (class_id,
-- failed_at). Needs the queue's lock.
WITH checked AS (
    UPDATE classes
    SET unchecked_from = NULL
    WHERE id = $1
)

SELECT
    status AS "status: ClassStatus", fixed_in AS "fixed_in: SealedText",
    (
        snoozed_until <= now()
        OR CASE
            WHEN snoozed_for IS NOT NULL
                THEN snoozed_for <= (SELECT count(*) FROM failed_since_status(c, '-infinity'))
        END
    ) IS TRUE AS "snooze_is_over!",
    ARRAY(
        SELECT DISTINCT ON (a.version_digest) a.id
        FROM failed_since_status(c, unchecked_from) AS failed
        LEFT JOIN LATERAL (
            SELECT id, version_digest
            FROM arrivals
            WHERE message_id = failed
                AND arrived_at = (SELECT arrived_at FROM messages WHERE id = failed)
                AND version_digest IS NOT NULL
            ORDER BY id DESC
            LIMIT 1
        ) a ON TRUE
        WHERE status = 'resolved'
    ) AS "one_of_each_version!: Vec<Option<i64>>"
FROM classes c
WHERE id = $1
