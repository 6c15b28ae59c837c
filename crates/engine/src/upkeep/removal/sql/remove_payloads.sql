-- Empties the arrivals and edits of these messages. An expired one keeps its business keys. A
-- replay's stored request goes too, because it can hold a new body for its one message or name
-- whoever is erased. Needs the queue's lock.
--
-- $1 messages; $2 expired or erased.
WITH emptied AS (
    UPDATE arrivals
    SET
        key_id = 0,
        sealed = '',
        summary = NULL,
        aliases = '{}',
        remarks = '{}',
        claimed_destination = NULL,
        payload_digest = '',
        group_digest = NULL,
        version_digest = NULL,
        key_digests = CASE WHEN $2::removal = 'expired' THEN key_digests END,
        verbatim_digest = '',
        original_digest = NULL,
        business_keys = CASE WHEN $2::removal = 'expired' THEN business_keys END
    WHERE message_id = ANY($1)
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
        AND ($2::removal = 'erased' OR plan -> 'stages' = '[1]')
)

UPDATE messages
SET removed = $2, group_digest = NULL
WHERE id = ANY($1)
