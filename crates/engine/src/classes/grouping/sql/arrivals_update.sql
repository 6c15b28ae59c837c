-- Stores what reading the arrivals again has found, where that differs. A null class, block or
-- failure time leaves it as it is. A message has the failure time of its latest arrival. Needs the
-- queue's lock.
--
-- $1 readings; $2 those whose sealed texts differ, which cannot be told from their bytes.
WITH changed AS (
    UPDATE arrivals a
    SET
        class_id = coalesce(new.class_id, a.class_id),
        failed_at = coalesce(new.failed_at, a.failed_at),
        block = coalesce(new.block, a.block),
        id_digest = new.id_digest,
        ruled_out = new.ruled_out,
        has_error = new.has_error,
        format = new.format,
        summary = new.summary,
        claimed_destination = new.claimed_destination,
        original_digest = new.original_digest,
        original_size = new.original_size,
        aliases = new.aliases,
        remarks = new.remarks,
        business_keys = new.business_keys,
        key_digests = new.key_digests,
        version_digest = new.version_digest
    FROM unnest($1::arrival_reading[]) AS new
    WHERE a.id = new.id
        AND (
            new.id = ANY($2::bigint[])
            OR new.block IS NOT NULL
            OR (
                a.class_id, a.failed_at, a.has_error, a.format, a.original_digest, a.aliases,
                a.remarks, a.key_digests, a.version_digest, a.ruled_out
            ) IS DISTINCT FROM (
                coalesce(new.class_id, a.class_id), coalesce(new.failed_at, a.failed_at),
                new.has_error, new.format, new.original_digest, new.aliases, new.remarks,
                new.key_digests, new.version_digest, new.ruled_out
            )
        )
    RETURNING a.message_id, a.arrived_at, a.failed_at
)

UPDATE messages m
SET failed_at = changed.failed_at, is_dated = TRUE
FROM changed
WHERE m.id = changed.message_id
    AND m.id = ANY(ARRAY(SELECT message_id FROM changed WHERE failed_at IS NOT NULL))
    AND m.arrived_at = changed.arrived_at
    AND changed.failed_at IS NOT NULL
    AND (m.failed_at <> changed.failed_at OR NOT m.is_dated)
