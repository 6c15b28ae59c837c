-- Brings each of these messages ($1) under the holds that were put on its cause when that had
-- another fingerprint, and gives those that were not under them. It runs before they move. One
-- whose error has just been reported is as new to its cause as one that has just arrived. Needs the
-- queue's lock.
WITH reached AS MATERIALIZED (
    SELECT
        m.id,
        origins_under_holds(
            trail(m.origins, m.own_class_id), a.class_id, a.ruled_out,
            CASE
                WHEN a.has_error
                    AND NOT (SELECT has_error FROM classes WHERE id = m.own_class_id)
                    AND NOT EXISTS (
                        SELECT FROM successions
                        WHERE class_id = m.own_class_id AND successor_id = a.class_id
                    )
                    THEN now()
                ELSE m.arrived_at
            END
        ) AS gained
    FROM
        (SELECT DISTINCT unnest($1::bigint[]) AS message) wanted,
        LATERAL (SELECT * FROM messages WHERE id = message LIMIT 1) m,
        LATERAL (SELECT * FROM arrivals WHERE id = (SELECT deciding_arrival(message)) LIMIT 1) a
    WHERE EXISTS (SELECT FROM holds WHERE passed_at IS NOT NULL)
        AND coalesce(a.ruled_out, (SELECT fingerprint FROM classes WHERE id = a.class_id))
        = ANY(ARRAY(SELECT unnest(fingerprints) FROM holds))
)

UPDATE messages m
SET origins = m.origins || gained
FROM reached
WHERE m.id = reached.id AND m.id = ANY($1) AND gained <> '{}'
RETURNING m.id AS "id!"
