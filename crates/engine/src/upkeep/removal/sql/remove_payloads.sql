-- Empties the arrivals and edits of these messages. An expired one keeps its business keys. A
-- replay's stored request goes too, because it can hold a new body for its one message or name
-- whoever is erased. Needs the queue's lock.
--
-- $1 messages; $2 their arrivals; $3 the search terms that each arrival keeps;
-- $4 expired or erased.
WITH emptied AS (
    UPDATE arrivals a
    SET
        key_id = 0,
        sealed = '',
        preview = '',
        facets = '{}',
        aliases = '{}',
        remarks = '{}',
        claimed_destination = NULL,
        payload_digest = '',
        group_digest = NULL,
        hidden_keys = NULL,
        verbatim_digest = '',
        original_digest = NULL,
        terms = translate(new.terms::text, '[]', '{}')::bigint[],
        business_keys = CASE WHEN $4::removal = 'expired' THEN business_keys ELSE '[]' END
    FROM unnest($2::bigint[], $3::jsonb[]) AS new (id, terms)
    WHERE a.id = new.id
),

emptied_edits AS (
    UPDATE edits
    SET key_id = 0, sealed = ''
    WHERE message_id = ANY($1)
),

dropped_requests AS (
    UPDATE replays
    SET request_key_id = NULL, request = NULL
    WHERE id = ANY(ARRAY(SELECT replay_id FROM sends WHERE message_id = ANY($1)))
        AND request IS NOT NULL
        AND ($4::removal = 'erased' OR plan -> 'stages' = '[1]')
)

UPDATE messages
SET removed = $4, group_digest = NULL
WHERE id = ANY($1)
