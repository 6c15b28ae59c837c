CREATE TYPE object_state AS ENUM (
    'waiting', 'fetched', 'too_large', 'gone', 'not_allowed', 'denied', 'failed'
);

-- How far Nixie is with the object in S3 that an arrival points to. Where the object is, and what
-- it holds, are only in the arrival's sealed record.
CREATE TABLE s3_objects (
    arrival_id bigint PRIMARY KEY REFERENCES arrivals,
    -- That of the arrival's message.
    queue_id integer NOT NULL,
    state object_state NOT NULL DEFAULT 'waiting',
    -- The bytes that are kept with the arrival.
    size integer NOT NULL DEFAULT 0,
    tries integer NOT NULL DEFAULT 0,
    -- A first try goes before every repeated one. Null if there is nothing to try.
    due_at timestamptz DEFAULT '-infinity'
);
CREATE INDEX ON s3_objects (due_at) WHERE due_at IS NOT NULL;

CREATE INDEX arrivals_that_point_to_s3 ON arrivals (queue_id, id)
WHERE 'object-not-checked' = ANY(remarks);

-- An arrival's record without its object, so that sending a pointer costs no more than its size.
-- A record with an object is the byte 2, the length of the letter's record in four bytes, that
-- record, and the object's. A damaged length gives a record that does not open, and no error.
CREATE FUNCTION letter_of(sealed bytea) RETURNS bytea LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN substr(sealed, 1, 1) = '\x02'
            THEN substr(
                sealed,
                6,
                greatest(('x' || encode(substr(sealed, 2, 4), 'hex'))::bit(32)::integer, 0)
            )
        ELSE sealed
    END
$$;

CREATE FUNCTION object_size(arrival bigint) RETURNS integer LANGUAGE sql STABLE AS $$
    SELECT coalesce((SELECT size FROM s3_objects WHERE arrival_id = arrival), 0)
$$;
