-- Stores what reading the arrivals again has found, where that differs. A null class leaves the
-- class as it is. Needs the queue's lock.
UPDATE arrivals a
SET
    class_id = coalesce(new.class_id, a.class_id),
    has_error = new.has_error,
    format = new.format,
    preview = new.preview,
    claimed_destination = new.claimed_destination,
    original_digest = new.original_digest,
    original_size = new.original_size,
    aliases = new.aliases,
    remarks = new.remarks,
    business_keys = new.business_keys,
    hidden_keys = new.hidden_keys,
    facets = new.facets,
    terms = new.terms
FROM unnest($1::arrival_reading[]) AS new
WHERE a.id = new.id
    AND (
        a.class_id, a.has_error, a.format, a.preview, a.claimed_destination, a.original_digest,
        a.aliases, a.remarks, a.business_keys, a.hidden_keys, a.facets, a.terms
    ) IS DISTINCT FROM (
        coalesce(new.class_id, a.class_id),
        new.has_error, new.format, new.preview, new.claimed_destination, new.original_digest,
        new.aliases, new.remarks, new.business_keys, new.hidden_keys, new.facets, new.terms
    )
