-- What was stored in the clear about an arrival follows from its sealed letter. It goes here, and the upgrade reads
-- every letter again before Nixie serves anything.
DROP FUNCTION selected, sample_of, messages_with, facet_checks;
DROP FUNCTION is_listed, can_be_checked, listed_as, keys_hash;

-- An expired arrival has no letter left, so its business keys are kept.
ALTER TABLE arrivals
    DROP preview, DROP facets, DROP terms, DROP hidden_keys,
    ALTER business_keys DROP NOT NULL;
DROP INDEX arrivals_queue_id_idx;
ALTER TABLE arrivals
    ALTER sealed TYPE bytea USING CASE key_id WHEN 0 THEN sealed ELSE '\x01'::bytea || sealed END,
    -- [{"pointer", "value"}] as they may be shown. Null if it has none.
    ALTER business_keys TYPE sealed_text USING CASE WHEN key_id = 0 AND business_keys <> '[]' THEN unsealed(business_keys::text) END,
    ALTER claimed_destination TYPE sealed_text USING NULL,
    ALTER ruled_out TYPE text USING NULL,
    -- Its preview and facets, unless they are quick to derive from the letter.
    ADD summary sealed_text,
    ADD key_digests bigint[],
    -- Its row in `term_blocks`. Null until the upgrade has read it.
    ADD block bigint;
ALTER TABLE arrivals ALTER sealed SET STORAGE EXTERNAL;
CREATE INDEX ON arrivals (queue_id) WHERE business_keys IS NULL AND key_id <> 0;

DROP TYPE arrival_reading;
-- The columns of an arrival that follow from reading it. The engine has a struct with the same fields in the same order.
CREATE TYPE arrival_reading AS (
    id bigint,
    class_id bigint,
    has_error boolean,
    format text,
    summary bytea,
    claimed_destination bytea,
    original_digest bytea,
    original_size integer,
    aliases text[],
    remarks text[],
    business_keys bytea,
    key_digests bigint[],
    block bigint,
    failed_at timestamptz,
    ruled_out text
);

CREATE FUNCTION is_listed(message bigint, list bigint) RETURNS boolean LANGUAGE sql STABLE STRICT RETURN false;

-- The deciding arrivals of a class's newest messages.
CREATE FUNCTION sample_of(class bigint, size bigint) RETURNS SETOF arrivals LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH newest AS (
        SELECT m.id, m.returns
        FROM unnest(enum_range(NULL::message_state)) AS wanted (state), LATERAL (
            SELECT id, returns FROM messages
            WHERE (class_id, state) >= (class, wanted.state) AND (class_id, state) <= (class, wanted.state)
            ORDER BY class_id DESC, state DESC, id DESC
            LIMIT size
        ) m
        ORDER BY m.id DESC
        LIMIT size
    )
    -- LIMIT keeps it one lookup for each message. As a join, Postgres may read all arrivals for a few hundred.
    SELECT a.* FROM newest m, LATERAL (
        SELECT * FROM arrivals WHERE id = CASE WHEN m.returns = 0 THEN m.id ELSE deciding_arrival(m.id) END LIMIT 1
    ) a;
END;
