-- What was stored in the clear about an arrival follows from its sealed letter. It goes here, and the upgrade reads
-- every letter again before Nixie serves anything.
DROP FUNCTION selected, sample_of, messages_with, facet_checks;
DROP FUNCTION is_listed, can_be_checked, listed_as, keys_hash, key_values, key_at;
DROP FUNCTION messages_named_by;

-- An arrival's failure is looked up before its letter is read, so the upgrade first makes digests of these. It leaves
-- the table empty.
CREATE TABLE unkeyed_aliases AS SELECT id AS arrival_id, aliases FROM arrivals WHERE aliases <> '{}';
ALTER TABLE unkeyed_aliases ADD PRIMARY KEY (arrival_id), ALTER aliases SET STATISTICS 0;

-- An expired or damaged arrival has no letter to read, so business keys are kept.
ALTER TABLE arrivals
    DROP preview, DROP facets, DROP terms, DROP hidden_keys,
    ALTER business_keys DROP NOT NULL;
DROP INDEX arrivals_queue_id_idx, arrivals_aliases_idx;
ALTER TABLE arrivals
    ALTER sealed TYPE bytea USING CASE key_id WHEN 0 THEN sealed ELSE '\x01'::bytea || sealed END,
    -- [{"pointer", "value"}] as they may be shown. Null if it has none.
    ALTER business_keys TYPE sealed_text USING CASE WHEN business_keys <> '[]' THEN unsealed(business_keys::text) END,
    ALTER claimed_destination TYPE sealed_text USING NULL,
    ALTER ruled_out TYPE text USING NULL,
    -- The digests of the ids in its envelope, and of its SQS id.
    ALTER aliases TYPE bigint[] USING '{}',
    ADD id_digest bigint,
    -- Its preview and facets, unless they are quick to derive from the letter.
    ADD summary sealed_text,
    -- Three for each business key: of its pointer, of its real value, and of what a spreadsheet leaves of that value.
    ADD key_digests bigint[],
    -- Equal for the arrivals that name one consumer version.
    ADD version_digest bigint,
    -- Its row in `term_blocks`. Null until the upgrade has read it.
    ADD block bigint;
ALTER TABLE arrivals ALTER sealed SET STORAGE EXTERNAL;
CREATE INDEX ON arrivals (queue_id) WHERE business_keys IS NULL AND key_id <> 0;
CREATE INDEX ON arrivals USING gin (aliases) WITH (fastupdate = off) WHERE aliases <> '{}';
CREATE INDEX ON arrivals (id_digest) WHERE id_digest IS NOT NULL;

-- The id that a failure names can be any text, so it finds its arrivals and sends by a keyed digest.
ALTER TABLE sends ADD id_digest bigint;
DROP INDEX sends_sqs_message_id_idx;
CREATE INDEX ON sends (id_digest) WHERE id_digest IS NOT NULL;

ALTER TABLE failures DROP CONSTRAINT failures_message_id_queue_id_key, ADD id_digest bigint;
ALTER TABLE failures
    ALTER message_id TYPE sealed_text USING unsealed(message_id),
    -- The row's own id, until the upgrade has made the digest.
    ALTER id_digest TYPE bigint USING id,
    ALTER id_digest SET NOT NULL,
    ADD UNIQUE NULLS NOT DISTINCT (id_digest, queue_id);
ALTER TYPE new_failure ALTER ATTRIBUTE message_id TYPE bytea, ADD ATTRIBUTE id_digest bigint;

CREATE FUNCTION messages_named_by(failure failures) RETURNS SETOF bigint LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT message_id FROM arrivals
    WHERE id_digest = failure.id_digest AND (NOT failure.confined OR queue_id = failure.queue_id)
    UNION ALL
    SELECT message_id FROM arrivals
    WHERE aliases @> ARRAY[failure.id_digest] AND aliases <> '{}'
        AND (failure.queue_id IS NULL OR queue_id = failure.queue_id);
END;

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
    aliases bigint[],
    remarks text[],
    business_keys bytea,
    key_digests bigint[],
    version_digest bigint,
    block bigint,
    failed_at timestamptz,
    ruled_out text,
    id_digest bigint
);

-- Stands for all of an arrival's business keys together. Null if it has none.
CREATE FUNCTION keys_hash(digests bigint[]) RETURNS bigint LANGUAGE sql IMMUTABLE RETURN hash_array_extended(digests, 0);

-- The digests of lists and their keys are those of `key_digests`. They are null until the upgrade has made them.
ALTER TABLE key_lists
    ALTER report TYPE sealed_text USING unsealed(report::text),
    ADD pointer_digest bigint,
    -- The oldest lists have only `[masked]` for a key that looked like a secret, which could be any message's.
    ADD has_lost_keys boolean NOT NULL DEFAULT false;
UPDATE key_lists l SET has_lost_keys = true
WHERE NOT has_digests AND EXISTS (SELECT FROM listed_keys WHERE list_id = l.id AND strpos(key, '[masked]') > 0);
ALTER TABLE key_lists DROP has_digests;

DROP INDEX listed_keys_list_id_digest_idx, listed_keys_list_id_folded_idx, listed_keys_list_id_position_idx;
DROP FUNCTION folded;
ALTER TABLE listed_keys DROP CONSTRAINT listed_keys_pkey;
ALTER TABLE listed_keys
    -- As it may be shown.
    ALTER key TYPE sealed_text USING unsealed(key),
    ALTER digest TYPE bigint USING ('x' || left(digest, 16))::bit(64)::bigint,
    ADD folded bigint,
    ADD PRIMARY KEY (list_id, position),
    ADD UNIQUE (list_id, digest);
CREATE INDEX ON listed_keys (list_id, position) WHERE NOT matched;
CREATE INDEX ON listed_keys (list_id, folded) WHERE NOT matched;
CREATE INDEX ON listed_keys (list_id, position) WHERE folded IS NULL;

-- The digest of a list's entry for one of an arrival's business keys.
CREATE FUNCTION listed_as(digests bigint[], list bigint, pointer bigint) RETURNS bigint LANGUAGE sql STABLE
RETURN (SELECT digest FROM listed_keys WHERE list_id = list AND digest = digests[array_position(digests, pointer) + 1]);

-- Whether a key that the list does not have is surely not meant by any entry.
CREATE FUNCTION can_be_checked(digests bigint[], list key_lists) RETURNS boolean LANGUAGE sql STABLE
RETURN (
    SELECT CASE
        WHEN place IS NULL THEN false
        WHEN list.has_lost_keys THEN listed_as(digests, list.id, list.pointer_digest) IS NOT NULL
        ELSE NOT EXISTS (SELECT FROM listed_keys WHERE list_id = list.id AND folded = digests[place + 2] AND NOT matched)
    END FROM array_position(digests, list.pointer_digest) AS place
);

CREATE FUNCTION is_listed(message bigint, list bigint) RETURNS boolean LANGUAGE sql STABLE STRICT
RETURN (
    SELECT listed_as(a.key_digests, l.id, l.pointer_digest) FROM arrivals a, key_lists l WHERE a.id = message AND l.id = list
) IS NOT NULL;

-- The deciding arrivals of a class's newest messages.
CREATE FUNCTION sample_of(class bigint, size bigint) RETURNS SETOF arrivals LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH newest AS (
        SELECT m.id, m.returns
        FROM unnest(enum_range(NULL::message_state)) AS wanted (state), LATERAL (
            SELECT id, returns FROM messages
            -- With a plain `=`, Postgres may read by state and id, through every other class.
            WHERE class_id = ANY(ARRAY[class]) AND state = wanted.state
            ORDER BY class_id DESC, id DESC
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
