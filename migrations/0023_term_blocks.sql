-- A term is a keyed hash. An even one is a word, an odd one a name such as a business key, and a negative one a fact
-- about a field, which no index holds.

-- The terms of up to 32 arrivals that came together. They share most, so each is stored and indexed once.
CREATE TABLE term_blocks (
    -- That of its first arrival.
    id bigint PRIMARY KEY,
    arrivals bigint[] NOT NULL,
    messages bigint[] NOT NULL,
    -- Sorted, for `width_bucket`, which is a binary search.
    terms bigint[] NOT NULL,
    -- For each term, a bit for each arrival that has it.
    holders integer[] NOT NULL
);
ALTER TABLE term_blocks
    ALTER arrivals SET STORAGE PLAIN, ALTER messages SET STORAGE PLAIN, ALTER terms SET STORAGE EXTERNAL,
    ALTER holders SET STORAGE EXTERNAL, ALTER terms SET STATISTICS 0, ALTER holders SET STATISTICS 0;

CREATE FUNCTION indexed(terms bigint[]) RETURNS bigint[] LANGUAGE sql IMMUTABLE
RETURN terms[width_bucket(-1::bigint, terms) + 1:];
CREATE INDEX term_index ON term_blocks USING gin (indexed(terms)) WITH (gin_pending_list_limit = 16384);
ALTER INDEX term_index ALTER 1 SET STATISTICS 0;

-- New terms wait in a list, all of which each lookup reads. A role that may not merge them leaves them there.
CREATE FUNCTION merge_new_terms() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM gin_clean_pending_list(oid) FROM pg_class
    WHERE oid = 'term_index'::regclass AND pg_has_role(relowner, 'USAGE') AND NOT pg_is_in_recovery()
        AND current_setting('default_transaction_read_only') = 'off';
END $$;

-- An arrival with very many words would take seconds to index, so its block holds none of them. All its terms are
-- here instead, in sorted parts, of which a search reads one for each word.
CREATE TABLE wide_terms (
    arrival_id bigint NOT NULL,
    part smallint NOT NULL,
    message_id bigint NOT NULL,
    terms bigint[] NOT NULL,
    PRIMARY KEY (arrival_id, part)
);
ALTER TABLE wide_terms ALTER terms SET STORAGE EXTERNAL, ALTER terms SET STATISTICS 0;
CREATE INDEX ON wide_terms (part);

CREATE FUNCTION part_of(term bigint) RETURNS smallint LANGUAGE sql IMMUTABLE RETURN term >> 1 & 63;
CREATE FUNCTION is_word(term bigint) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN term >= 0 AND term & 1 = 0;

-- A copy in memory. Postgres would fetch a large array again for each use.
CREATE FUNCTION fetched(cells anyarray) RETURNS anyarray LANGUAGE sql IMMUTABLE AS 'SELECT array_cat(cells, NULL)';

CREATE FUNCTION holders_of(term bigint, terms bigint[], holders integer[]) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN CASE WHEN terms[width_bucket(term, terms)] = term THEN holders[width_bucket(term, terms)] ELSE 0 END;

-- Those of the wanted terms that an arrival has.
CREATE FUNCTION terms_among(arrival bigint, block bigint, wanted bigint[]) RETURNS SETOF bigint LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT term FROM (
        SELECT fetched(terms), fetched(holders), 1 << array_position(arrivals, arrival) - 1 FROM term_blocks WHERE id = block OFFSET 0
    ) AS b (terms, holders, own), unnest(wanted) AS term
    WHERE holders_of(term, terms, holders) & own <> 0 OR is_word(term) AND (
        SELECT w.terms[width_bucket(term, w.terms)] = term FROM wide_terms w WHERE arrival_id = arrival AND part = part_of(term)
    );
END;

-- Whether an arrival's terms meet a test, which is a tsquery over these terms.
CREATE FUNCTION meets(arrival bigint, block bigint, wanted bigint[], test text) RETURNS boolean LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
    RETURN array_to_tsvector(ARRAY(SELECT term::text FROM terms_among(arrival, block, wanted) AS term)) @@ test::tsquery;
END $$;

-- For each place in the arrays, at most `most` messages that have that set of terms or that SQS id's digest. A set is written
-- with commas between its terms, because the sets of one array differ in size.
--
-- Postgres cannot tell how rare a term is, and one scan of the table for each of 10,000 keys would never end.
CREATE FUNCTION messages_with(term_sets text[], sqs_ids bigint[], scope integer[], most bigint)
RETURNS TABLE (place bigint, id bigint) LANGUAGE plpgsql STABLE ROWS 10 SET enable_seqscan = off AS $$
DECLARE
    size CONSTANT integer := coalesce(greatest(cardinality(term_sets), cardinality(sqs_ids)), 0);
BEGIN
    FOR done IN 0..size - 1 BY 1000 LOOP
        PERFORM merge_new_terms() WHERE size >= 200;

        RETURN QUERY
        SELECT done + wanted.place, hit.message_id
        FROM (
            SELECT term_set(s.term_set), s.sqs_id, s.place
            FROM unnest(term_sets[done + 1:done + 1000], sqs_ids[done + 1:done + 1000]) WITH ORDINALITY AS s (term_set, sqs_id, place)
            OFFSET 0
        ) AS wanted (terms, sqs_id, place),
        LATERAL (
            SELECT message_id FROM (
                SELECT b.messages[slot] AS message_id FROM (
                    SELECT b.messages, (SELECT bit_and(holders_of(term, b.terms, b.holders)) FROM unnest(wanted.terms) AS term)
                    FROM (
                        SELECT t.messages, fetched(t.terms) AS terms, fetched(t.holders) AS holders FROM term_blocks t
                        WHERE wanted.terms IS NOT NULL
                            AND indexed(t.terms) @> ARRAY(SELECT term FROM unnest(wanted.terms) AS term WHERE term >= 0)
                        OFFSET 0
                    ) b OFFSET 0
                ) AS b (messages, holders), generate_subscripts(b.messages, 1) AS slot
                WHERE b.holders <> 0 AND b.holders & (1 << slot - 1) <> 0
                UNION ALL SELECT message_id FROM arrivals WHERE id_digest = wanted.sqs_id
                UNION ALL SELECT message_id FROM sends WHERE id_digest = wanted.sqs_id
            ) anywhere
            WHERE scope IS NULL OR (SELECT queue_id FROM messages m WHERE m.id = message_id) = ANY(scope)
            LIMIT most
        ) hit;
    END LOOP;

    -- Each part is fetched once, however many sets ask for it.
    RETURN QUERY
    WITH sets AS (
        SELECT s.place, term_set(s.term_set) AS terms FROM unnest(term_sets) WITH ORDINALITY AS s (term_set, place)
        WHERE EXISTS (SELECT FROM wide_terms) AND EXISTS (SELECT FROM unnest(term_set(s.term_set)) AS term WHERE is_word(term))
    ), asked AS (
        SELECT part_of(term) AS part, array_agg(term) AS terms, array_agg(s.place) AS places, array_agg(cardinality(s.terms)) AS sizes
        FROM sets s, unnest(s.terms) AS term GROUP BY 1
    )
    SELECT one.place, w.message_id FROM asked, LATERAL (
        SELECT arrival_id, message_id, fetched(terms) AS terms FROM wide_terms WHERE part = asked.part OFFSET 0
    ) w, LATERAL (
        SELECT * FROM unnest(asked.terms, asked.places, asked.sizes) AS one (term, place, needed)
        WHERE w.terms[width_bucket(term, w.terms)] = term OFFSET 0
    ) one
    GROUP BY one.place, one.needed, w.arrival_id, w.message_id
    HAVING count(*) = one.needed AND (scope IS NULL OR (SELECT queue_id FROM messages m WHERE m.id = w.message_id) = ANY(scope));
END $$;

-- A condition on an arrival's terms, for `meets`.
CREATE TYPE term_test AS (terms bigint[], query text);

-- A selection of messages. A condition that is null does not apply. An SQS id is given by its digest.
DROP TYPE message_filter;
CREATE TYPE message_filter AS (
    scope integer[],
    queue integer,
    class bigint,
    state message_state,
    ids bigint[],
    through bigint,
    replay bigint,
    key_list bigint,
    younger_seconds bigint,
    older_seconds bigint,
    -- A set of terms that one of its arrivals has, or else an id that a replay sent it under. Where most messages have
    -- them, a test of each is quicker than the index.
    words text,
    words_test term_test,
    sent_as bigint,
    -- Any of these terms, or of these SQS ids.
    keys bigint[],
    sqs_ids bigint[],
    -- The same two ways for the facets of its deciding arrival. Only the test tells for a message that came back.
    facets text,
    facets_test term_test,
    -- What its deciding arrival has, lacks or is known not to have.
    fields_test term_test,
    -- A message is left out if it matches any one of these, or if one of its arrivals fails the test.
    without_queues integer[],
    without_states message_state[],
    without_keys bigint[],
    without_sqs_ids bigint[],
    without_words term_test,
    -- The most messages to take from the index for the words, and for the facets.
    lookup_limit bigint
);

CREATE FUNCTION deciding_arrival_meets(message bigint, returns integer, test term_test) RETURNS boolean LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
    RETURN (
        SELECT meets(id, block, test.terms, test.query) FROM arrivals
        WHERE id = CASE WHEN returns = 0 THEN message ELSE deciding_arrival(message) END
    );
END $$;

-- Postgres inlines this, and in a plan made for its value the unused conditions fall away.
CREATE FUNCTION selected(p message_filter) RETURNS SETOF messages LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM messages m
    WHERE is_within(queue_id, (p).scope)
      AND ((p).queue IS NULL OR queue_id = (p).queue)
      AND ((p).without_queues IS NULL OR queue_id <> ALL((p).without_queues))
      AND ((p).class IS NULL OR class_id = (p).class)
      AND ((p).state IS NULL OR state = (p).state)
      AND ((p).without_states IS NULL OR state <> ALL((p).without_states))
      AND ((p).ids IS NULL OR id = ANY((p).ids))
      AND ((p).through IS NULL OR id <= (p).through)
      AND ((p).younger_seconds IS NULL OR sent_at > now() - make_interval(secs => (p).younger_seconds))
      AND ((p).older_seconds IS NULL OR sent_at < now() - make_interval(secs => (p).older_seconds))
      AND ((p).replay IS NULL OR id = ANY(ARRAY(SELECT message_id FROM sends WHERE replay_id = (p).replay)))
      AND ((p).key_list IS NULL OR is_listed(id, (p).key_list))
      AND ((p).words IS NULL OR id = ANY(ARRAY(SELECT w.id FROM messages_with(ARRAY[(p).words], ARRAY[(p).sent_as], NULL, (p).lookup_limit) w)))
      AND ((p).words IS NOT NULL OR (p).words_test.query IS NULL
          OR (SELECT bool_or(meets(id, block, (p).words_test.terms, (p).words_test.query)) FROM arrivals WHERE message_id = m.id)
          OR id = ANY(ARRAY(SELECT message_id FROM sends WHERE id_digest = (p).sent_as)))
      AND ((p).without_words.query IS NULL
          OR (SELECT bool_and(meets(id, block, (p).without_words.terms, (p).without_words.query)) FROM arrivals WHERE message_id = m.id))
      AND ((p).keys IS NULL OR id = ANY(ARRAY(SELECT w.id FROM messages_with((p).keys::text[], (p).sqs_ids, NULL, NULL) w)))
      AND ((p).without_sqs_ids IS NULL
          OR id NOT IN (SELECT w.id FROM messages_with((p).without_keys::text[], (p).without_sqs_ids, NULL, NULL) w))
      AND ((p).facets IS NULL OR id = ANY(ARRAY(SELECT w.id FROM messages_with(ARRAY[(p).facets], NULL, NULL, (p).lookup_limit) w)))
      AND ((p).facets_test.query IS NULL OR (p).facets IS NOT NULL AND returns = 0
          OR deciding_arrival_meets(id, returns, (p).facets_test))
      AND ((p).fields_test.query IS NULL OR deciding_arrival_meets(id, returns, (p).fields_test));
END;
