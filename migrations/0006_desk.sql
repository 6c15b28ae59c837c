-- A selection of messages. A condition that is null does not apply.
CREATE TYPE picker AS (
    scope integer[],
    queue integer,
    class bigint,
    state message_state,
    ids bigint[],
    through bigint,
    replay bigint,
    key_list bigint,
    -- All of these terms, or else a replay that sent it under this id.
    words bigint[],
    sent_as text,
    -- Any of these terms, or of these SQS ids.
    keys bigint[],
    sqs_ids text[],
    facets text[],
    -- Terms that every message with those facets has, so that an index finds them.
    facet_terms bigint[],
    lacks text[],
    younger_seconds bigint,
    older_seconds bigint,
    -- Look for words message by message, which is quicker than the index where most have them.
    one_by_one boolean
);

-- Postgres inlines this, and in a plan made for its value the unused conditions fall away.
CREATE FUNCTION selected(p picker) RETURNS SETOF messages LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM messages m
    WHERE is_within(queue_id, (p).scope)
      AND ((p).queue IS NULL OR queue_id = (p).queue)
      AND ((p).class IS NULL OR class_id = (p).class)
      AND ((p).state IS NULL OR state = (p).state)
      AND ((p).ids IS NULL OR id = ANY((p).ids))
      AND ((p).through IS NULL OR id <= (p).through)
      AND ((p).younger_seconds IS NULL OR arrived_at > now() - make_interval(secs => (p).younger_seconds))
      AND ((p).older_seconds IS NULL OR arrived_at < now() - make_interval(secs => (p).older_seconds))
      AND ((p).replay IS NULL OR id = ANY(ARRAY(SELECT message_id FROM sends WHERE replay_id = (p).replay)))
      AND ((p).key_list IS NULL OR is_listed(id, (p).key_list))
      AND ((p).words IS NULL OR (p).one_by_one OR id = ANY(ARRAY(
          SELECT message_id FROM arrivals WHERE terms @> (p).words
          UNION ALL SELECT message_id FROM sends WHERE sqs_message_id = (p).sent_as)))
      AND ((p).words IS NULL OR NOT (p).one_by_one
          OR (SELECT bool_or(terms @> (p).words) FROM arrivals WHERE message_id = m.id)
          OR id = ANY(ARRAY(SELECT message_id FROM sends WHERE sqs_message_id = (p).sent_as)))
      AND ((p).keys IS NULL OR id = ANY(ARRAY(
          SELECT message_id FROM arrivals WHERE terms && (p).keys
          UNION ALL SELECT message_id FROM arrivals WHERE sqs_message_id = ANY((p).sqs_ids)
          UNION ALL SELECT message_id FROM sends WHERE sqs_message_id = ANY((p).sqs_ids))))
      AND ((p).facet_terms IS NULL OR id = ANY(ARRAY(SELECT message_id FROM arrivals WHERE terms @> (p).facet_terms)))
      AND ((p).facets IS NULL AND (p).lacks IS NULL OR (
          SELECT facets @> coalesce((p).facets, '{}') AND ((p).lacks IS NULL OR NOT EXISTS (
              SELECT FROM unnest(facets) AS facet, unnest((p).lacks) AS field
              WHERE starts_with(split_part(facet, '=', 1) || '/', field || '/')
                 -- What is inside a masked field is unknown.
                 OR starts_with(field, facet || '/')))
          FROM arrivals WHERE id = CASE WHEN m.returns = 0 THEN m.id ELSE telling_arrival(m.id) END));
END;

CREATE FUNCTION is_in_tab(c classes, tab text, account bigint) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN CASE tab
    WHEN 'open' THEN (c).open > 0 AND (c).status IN ('open', 'came_back')
    WHEN 'mine' THEN (c).assignee_id = account AND (c).status <> 'resolved'
    WHEN 'came_back' THEN (c).status = 'came_back'
    WHEN 'snoozed' THEN (c).status = 'snoozed'
    WHEN 'resolved' THEN (c).status = 'resolved'
    ELSE (c).id IS NOT NULL
END;

-- The telling arrivals of a class's newest messages. With `state =`, Postgres would read a large class by id.
CREATE FUNCTION sample_of(class bigint, size bigint) RETURNS SETOF arrivals LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT a.* FROM (
        SELECT m.* FROM unnest(enum_range(NULL::message_state)) AS wanted (state), LATERAL (
            SELECT id, returns FROM messages WHERE class_id = class AND state BETWEEN wanted.state AND wanted.state
            ORDER BY state DESC, id DESC LIMIT size
        ) m ORDER BY id DESC LIMIT size
    ) m, LATERAL (
        SELECT * FROM arrivals WHERE id = CASE WHEN m.returns = 0 THEN m.id ELSE telling_arrival(m.id) END LIMIT 1
    ) a;
END;

-- Arrivals by the minute, for charts. The class is as it would be without merges, and 0 is the whole queue.
CREATE TABLE arrival_counts (
    queue_id integer NOT NULL,
    class_id bigint NOT NULL,
    minute timestamptz NOT NULL,
    arrivals integer NOT NULL,
    PRIMARY KEY (class_id, minute, queue_id)
);

CREATE FUNCTION count_arrivals() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'INSERT' THEN
        INSERT INTO arrival_counts AS known
        SELECT (SELECT queue_id FROM classes WHERE id = class_id), class, date_trunc('minute', arrived_at), count(*)
        FROM after, LATERAL (VALUES (class_id), (0)) AS levels (class) GROUP BY 1, 2, 3
        ON CONFLICT (class_id, minute, queue_id) DO UPDATE SET arrivals = known.arrivals + excluded.arrivals;
    ELSE
        INSERT INTO arrival_counts AS known
        SELECT (SELECT queue_id FROM classes WHERE id = class_id), class_id, date_trunc('minute', arrived_at), sum(change)
        FROM (SELECT class_id, arrived_at, 1 AS change FROM after UNION ALL SELECT class_id, arrived_at, -1 FROM before) changes
        GROUP BY 2, 3 HAVING sum(change) <> 0
        ON CONFLICT (class_id, minute, queue_id) DO UPDATE SET arrivals = known.arrivals + excluded.arrivals;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER count_new AFTER INSERT ON arrivals
    REFERENCING NEW TABLE AS after FOR EACH STATEMENT EXECUTE FUNCTION count_arrivals();
CREATE TRIGGER count_changed AFTER UPDATE ON arrivals
    REFERENCING OLD TABLE AS before NEW TABLE AS after FOR EACH STATEMENT EXECUTE FUNCTION count_arrivals();

CREATE TYPE task_kind AS ENUM ('discard', 'restore', 'confirm_discard');

-- A discard, its confirmation or a restore that goes on without whoever asked for it.
CREATE TABLE tasks (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind task_kind NOT NULL,
    -- As the audit trail names them.
    actor jsonb NOT NULL,
    queues integer[] NOT NULL,
    class_id bigint,
    reason text,
    total bigint NOT NULL,
    done bigint NOT NULL DEFAULT 0,
    skipped bigint NOT NULL DEFAULT 0,
    started_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON tasks (id) WHERE done + skipped < total;

-- The messages that a task has yet to change. Each part is one transaction.
CREATE TABLE task_parts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    task_id bigint NOT NULL REFERENCES tasks,
    queue_id integer NOT NULL REFERENCES queues,
    messages bigint[] NOT NULL
);

-- The state in which its requester last saw a replay. It stands apart so that looking takes none of a worker's locks.
CREATE TABLE seen_outcomes (
    replay_id bigint PRIMARY KEY,
    state replay_state NOT NULL
);

CREATE FUNCTION has_new_outcome(r replays) RETURNS boolean LANGUAGE sql STABLE
RETURN (r).state <> coalesce((SELECT state FROM seen_outcomes WHERE replay_id = (r).id), 'pending');

-- A replay can reach the same state twice, as by a second pause.
CREATE FUNCTION forget_seen_outcome() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM seen_outcomes WHERE replay_id = NEW.id;
    RETURN NULL;
END $$;

CREATE TRIGGER forget_seen AFTER UPDATE OF state ON replays
    FOR EACH ROW WHEN (OLD.state <> NEW.state) EXECUTE FUNCTION forget_seen_outcome();
