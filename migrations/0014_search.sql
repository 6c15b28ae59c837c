-- A search that is too long for a URL. Its reference is a keyed digest of it, so the same paste gets the same link.
CREATE TABLE saved_searches (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    reference text NOT NULL UNIQUE,
    key_id smallint NOT NULL,
    sealed bytea NOT NULL,
    saved_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON saved_searches (saved_at);
CREATE INDEX ON saved_searches (key_id);

-- A search that finds nothing says whether there are messages that it could not look into.
CREATE INDEX ON arrivals (queue_id) WHERE business_keys = '[]' AND key_id <> 0;
CREATE INDEX ON messages (removed, queue_id) WHERE removed IS NOT NULL;

-- A set of terms is written with commas between them, because the sets of one array differ in size.
ALTER TYPE message_filter
    ADD ATTRIBUTE has text[],
    -- The rest are negated. A message is left out if it matches any one.
    ADD ATTRIBUTE without_queues integer[],
    ADD ATTRIBUTE without_states message_state[],
    -- Sets of terms.
    ADD ATTRIBUTE without_words text[],
    ADD ATTRIBUTE without_keys bigint[],
    ADD ATTRIBUTE without_sqs_ids text[],
    -- Each is a facet, or a field with any value.
    ADD ATTRIBUTE without_facets text[],
    ADD ATTRIBUTE not_lacking text[];

CREATE FUNCTION term_set(terms text) RETURNS bigint[] LANGUAGE sql IMMUTABLE
RETURN string_to_array(terms, ',')::bigint[];

-- For each place in the arrays, at most `most` messages that have that set of terms or that SQS id.
--
-- Postgres cannot tell how rare a term is, and one scan of the table for each of 10,000 keys would never end.
CREATE FUNCTION messages_with(term_sets text[], sqs_ids text[], scope integer[], most bigint)
RETURNS TABLE (place bigint, id bigint) LANGUAGE plpgsql STABLE ROWS 10 SET enable_seqscan = off AS $$
DECLARE
    size CONSTANT integer := coalesce(greatest(cardinality(term_sets), cardinality(sqs_ids)), 0);
BEGIN
    FOR done IN 0..size - 1 BY 1000 LOOP
        -- Each lookup reads all that intake has not yet merged into the index, which makes it 200 times as slow.
        PERFORM gin_clean_pending_list(oid) FROM pg_class
        WHERE oid = 'arrivals_terms_idx'::regclass AND size >= 200 AND pg_has_role(relowner, 'USAGE') AND NOT pg_is_in_recovery();

        RETURN QUERY
        SELECT done + wanted.place, hit.message_id
        FROM unnest(term_sets[done + 1:done + 1000], sqs_ids[done + 1:done + 1000]) WITH ORDINALITY AS wanted (term_set, sqs_id, place),
        LATERAL (
            SELECT message_id FROM (
                SELECT message_id FROM arrivals WHERE terms @> term_set(wanted.term_set)
                UNION ALL SELECT message_id FROM arrivals WHERE sqs_message_id = wanted.sqs_id
                UNION ALL SELECT message_id FROM sends WHERE sqs_message_id = wanted.sqs_id
            ) anywhere
            WHERE scope IS NULL OR (SELECT queue_id FROM messages m WHERE m.id = message_id) = ANY(scope)
            LIMIT most
        ) hit;
    END LOOP;
END $$;

-- What a message's facets say of each one wanted, which is NAME=VALUE or else a field with any value.
-- Fields are recorded without array indexes, '...' marks that some were not, and one without `=` is masked or long.
CREATE FUNCTION facet_checks(facets text[], wanted text[])
RETURNS TABLE (is_present boolean, is_ruled_out boolean, is_lacking boolean) LANGUAGE sql IMMUTABLE
BEGIN ATOMIC
    SELECT is_present, is_absent AND (is_whole OR NOT has_fields OR is_settled), is_absent AND is_whole
    FROM unnest(wanted) AS facet,
    LATERAL (
        SELECT split_part(facet, '=', 1), substring(facet FROM '=.*'),
            regexp_replace(split_part(facet, '=', 1), '/\d+(?=/|$)', '/*', 'g')
        OFFSET 0
    ) AS parts (name, value, any_index),
    LATERAL (
        SELECT
            coalesce(bool_or(CASE
                WHEN value IS NULL THEN starts_with(own_name || '/', name || '/') OR starts_with(own_name || '/', any_index || '/')
                ELSE own IN (facet, any_index || value)
            END), false),
            -- A message that was stored raw, or has lost its payload, has no facets.
            count(*) = 0 OR bool_or(starts_with(name || '/', own || '/') OR starts_with(any_index || '/', own || '/')),
            bool_and(own <> '...'),
            bool_or(starts_with(own, '/')),
            -- It is no field, or it has its one value.
            NOT starts_with(name, '/') OR bool_or(own_name = name AND strpos(any_index, '*') = 0)
        FROM (SELECT own, split_part(own, '=', 1) FROM unnest(facets) AS own) AS owned (own, own_name)
    ) AS seen (is_present, is_hidden, is_whole, has_fields, is_settled),
    LATERAL (SELECT NOT is_present AND NOT is_hidden) AS verdict (is_absent);
END;

-- A negated word or facet keeps only the messages that are known not to have it, so that it never widens a discard.
CREATE OR REPLACE FUNCTION selected(p message_filter) RETURNS SETOF messages LANGUAGE sql STABLE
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
      AND ((p).words IS NULL OR (p).one_by_one OR id = ANY(ARRAY(
          SELECT message_id FROM arrivals WHERE terms @> (p).words
          UNION ALL SELECT message_id FROM sends WHERE sqs_message_id = (p).sent_as)))
      AND ((p).words IS NULL OR NOT (p).one_by_one
          OR (SELECT bool_or(terms @> (p).words) FROM arrivals WHERE message_id = m.id)
          OR id = ANY(ARRAY(SELECT message_id FROM sends WHERE sqs_message_id = (p).sent_as)))
      AND ((p).without_words IS NULL OR NOT (
          SELECT bool_or(terms @> term_set(word) OR format = 'raw' OR key_id = 0)
          FROM arrivals, unnest((p).without_words) AS word WHERE message_id = m.id))
      AND ((p).keys IS NULL OR id = ANY(ARRAY(SELECT w.id FROM messages_with((p).keys::text[], (p).sqs_ids, NULL, NULL) w)))
      AND ((p).without_sqs_ids IS NULL
          OR id NOT IN (SELECT w.id FROM messages_with((p).without_keys::text[], (p).without_sqs_ids, NULL, NULL) w))
      AND ((p).facet_terms IS NULL OR id = ANY(ARRAY(SELECT message_id FROM arrivals WHERE terms @> (p).facet_terms)))
      AND ((p).facets IS NULL AND (p).has IS NULL AND (p).lacks IS NULL AND (p).without_facets IS NULL AND (p).not_lacking IS NULL OR (
          SELECT facets @> coalesce((p).facets, '{}')
              AND ((p).has IS NULL OR (SELECT bool_and(is_present) FROM facet_checks(facets, (p).has)))
              AND ((p).lacks IS NULL OR (SELECT bool_and(is_lacking) FROM facet_checks(facets, (p).lacks)))
              AND ((p).without_facets IS NULL OR (SELECT bool_and(is_ruled_out) FROM facet_checks(facets, (p).without_facets)))
              AND ((p).not_lacking IS NULL OR NOT (SELECT bool_or(is_lacking) FROM facet_checks(facets, (p).not_lacking)))
          FROM arrivals WHERE id = CASE WHEN m.returns = 0 THEN m.id ELSE deciding_arrival(m.id) END));
END;
