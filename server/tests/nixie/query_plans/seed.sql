-- A few rows, and the functions with which the test makes them many. Those last as long as the connection.

-- Statistics change only when the test says so.
DO $$
DECLARE
    name text;
BEGIN
    FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
        EXECUTE format('ALTER TABLE %I SET (autovacuum_enabled = off)', name);
    END LOOP;
END $$;

INSERT INTO accounts (id, name, password_hash, roles) OVERRIDING SYSTEM VALUE
VALUES (101, 'requester', '', '{}');

INSERT INTO secret_keys (id, fingerprint, lasting_key, public_key, endorsement) OVERRIDING SYSTEM VALUE
VALUES (101, 'used', '', '', ''), (102, 'unused', '', '', '');

INSERT INTO queues (id, name, url, mode, policy, retention, business_keys, masked, readers)
OVERRIDING SYSTEM VALUE
SELECT id, 'queue-' || id, '', 'move', '{}', '{}', '{}', '{}', ''
FROM generate_series(101, 103) AS id;

INSERT INTO intake_health (queue_id, checked_at)
SELECT id, now() FROM generate_series(101, 103) AS id;

-- Queue 101 has class 101, queue 102 has the other two, and queue 103 is empty.
INSERT INTO classes (
    id, queue_id, fingerprint, fingerprint_version, edition, title, format, has_error, first_seen, last_seen
) OVERRIDING SYSTEM VALUE
SELECT id, least(id, 102), id, 1, 1, unsealed('class'), 'json', true, now(), now()
FROM generate_series(101, 103) AS id;

-- Parked messages, each with an arrival. One in four has a failure, an audit event and a minute in the chart.
CREATE FUNCTION pg_temp.arrive(queue integer, class bigint, first bigint, last bigint) RETURNS void
LANGUAGE sql SET enable_seqscan = off AS $$
    INSERT INTO messages (id, queue_id, class_id, own_class_id, sent_at, failed_at)
    SELECT id, queue, class, class, now() + id * interval '1 ms', now() + id * interval '1 ms' FROM generate_series(first, last) AS id;

    INSERT INTO arrivals (
        id, message_id, queue_id, sqs_message_id, aliases, class_id, key_id, sealed, format, remarks,
        payload_digest, verbatim_digest, verbatim_size, has_error, summary, block, id_digest
    )
    SELECT id, id, queue, 'arrived-' || id, '{}', class, 101, '', 'json', '{}',
        int8send(id), '', 1, true, unsealed(repeat('x', 200)), id - (id - first) % 20, id
    FROM generate_series(first, last) AS id;

    -- All have the word 0. Each has a word of its own, which is twice its id, and the next number as its key.
    INSERT INTO term_blocks (id, arrivals, messages, terms, holders)
    SELECT block, ids, ids, 0::bigint || ARRAY(SELECT generate_series(2 * block, 2 * block + 39)),
        (1 << 20) - 1 || ARRAY(SELECT 1 << place / 2 FROM generate_series(0, 39) AS place)
    FROM generate_series(first, last, 20) AS block, LATERAL (SELECT ARRAY(SELECT generate_series(block, block + 19))) AS own (ids);

    INSERT INTO failures (message_id, id_digest, queue_id, is_invocation, digest, failed_at, pending, matched)
    SELECT unsealed('arrived-' || id), id, queue, false, '', now(), false, true
    FROM generate_series(first, last, 4) AS id;

    INSERT INTO audit_events (seq, at, actor, credential, action, subject, detail, salt, hash)
    SELECT 1000 + id, now(), 'requester', '', 'message.reveal', 'message/' || id, '{}', '', ''
    FROM generate_series(first, last, 4) AS id;

    INSERT INTO arrival_counts (queue_id, class_id, minute, arrivals, undated)
    SELECT queue, level, date_trunc('minute', now()) - (10 + id) * interval '1 minute', 1, 0
    FROM generate_series(first, last, 4) AS id, (VALUES (class), (0)) AS levels (level);
$$;

-- Those up to `sent` have been sent, and the rest are waiting.
CREATE FUNCTION pg_temp.add_sends(replay bigint, first bigint, sent bigint, last bigint) RETURNS void
LANGUAGE sql SET enable_seqscan = off AS $$
    INSERT INTO sends (
        replay_id, message_id, stage, destination, content_digest, size,
        state, tried_at, sqs_message_id, payload_digest, id_digest
    )
    SELECT replay, id, 1, 0, '', 1, 'sent', now(), 'sent-' || id, int8send(id), -id
    FROM generate_series(first, sent) AS id;

    INSERT INTO sends (replay_id, message_id, stage, destination, content_digest, size)
    SELECT replay, id, 1, 0, '', 1 FROM generate_series(sent + 1, last) AS id;
$$;

-- A replay in queue 101. Its consumer has failed on the last 20 messages that it sent.
CREATE FUNCTION pg_temp.replay(replay bigint, first bigint, sent bigint, last bigint) RETURNS void
LANGUAGE sql SET enable_seqscan = off AS $$
    INSERT INTO replays (
        id, queue_id, requester_id, requested_at, expires_at, reason, plan, whole_plan, digest, state, stage, rate
    ) OVERRIDING SYSTEM VALUE
    VALUES (replay, 101, 101, now() - interval '1 hour', now(), unsealed(''), '{}', unsealed('{}'), '', 'running', 1, 1);

    INSERT INTO stages (replay_id, number, size) VALUES (replay, 1, last - first + 1);

    SELECT pg_temp.add_sends(replay, first, sent, last);

    INSERT INTO failures (message_id, id_digest, is_invocation, digest, failed_at, pending)
    SELECT unsealed('sent-' || id), -id, false, '', now(), false
    FROM generate_series(greatest(first, sent - 19), sent) AS id;
$$;

-- A step of its own, so that messages can be analysed as they were before the replay.
CREATE FUNCTION pg_temp.follow_sends(replay bigint) RETURNS void LANGUAGE sql AS $$
    UPDATE messages SET state = (SELECT message_state_of(state) FROM sends WHERE message_id = id)
    WHERE id = ANY(ARRAY(SELECT message_id FROM sends WHERE replay_id = replay));
$$;

-- The rest make arguments, because EXECUTE takes no subquery.

CREATE FUNCTION pg_temp.ids(first bigint, count integer) RETURNS bigint[] LANGUAGE sql
RETURN ARRAY(SELECT generate_series(first, first + count - 1));

CREATE FUNCTION pg_temp.filter(fields jsonb) RETURNS message_filter LANGUAGE sql
RETURN jsonb_populate_record(NULL::message_filter, fields);

CREATE FUNCTION pg_temp.as_sent(replay bigint, first bigint, count integer) RETURNS sends[] LANGUAGE sql
RETURN ARRAY(
    SELECT jsonb_populate_record(NULL::sends, jsonb_build_object(
        'replay_id', replay, 'message_id', id, 'stage', 1, 'state', 'sent', 'marked', false
    ))
    FROM generate_series(first, first + count - 1) AS id
);

SELECT pg_temp.arrive(102, 102, 1, 20), pg_temp.arrive(101, 101, 21, 40);
SELECT pg_temp.replay(1, 21, 25, 30);
ANALYZE;
