-- Times ---------------------------------------------------------------------------------------------------------

-- When intake last found nothing more to take in.
ALTER TABLE intake_health ADD caught_up_at timestamptz;
UPDATE intake_health SET caught_up_at = checked_at WHERE problem IS NULL AND NOT partial;

-- An arrival's failure time is the first of `failed_at`, `failed_after` and `arrived_at`.
ALTER TABLE arrivals
    -- By its envelope's or its log's own word.
    ADD failed_at timestamptz,
    -- Set if it was in the queue before Nixie started watching: the earliest that it can have failed.
    ADD failed_after timestamptz,
    -- The fingerprint that it would have had, if a rule took it.
    ADD ruled_out text;
ALTER TYPE arrival_reading ADD ATTRIBUTE failed_at timestamptz, ADD ATTRIBUTE ruled_out text;
ALTER TYPE new_arrival ADD ATTRIBUTE failed_after timestamptz;

DROP TRIGGER count_changed ON arrivals;
DROP TRIGGER count_changed ON messages;

-- What was sent well before a queue's first arrival is the backlog that Nixie found there.
UPDATE arrivals a SET failed_after = a.sent_at
FROM (SELECT queue_id, min(arrived_at) AS began_at FROM arrivals GROUP BY queue_id) q
WHERE a.queue_id = q.queue_id AND a.id = a.message_id AND NOT a.was_watched AND a.sent_at < q.began_at - interval '5 minutes';

-- The minute is now that of the failure time. `undated` counts those of which only `failed_after` is known.
TRUNCATE arrival_counts;
ALTER TABLE arrival_counts ADD undated integer NOT NULL;

CREATE TYPE arrival_change AS (class_id bigint, minute timestamptz, is_dated boolean, change bigint);

CREATE FUNCTION add_arrivals(changes arrival_change[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO arrival_counts AS known (queue_id, class_id, minute, arrivals, undated)
    SELECT (SELECT queue_id FROM classes WHERE id = class_id), class, minute,
        sum(change * is_dated::int), sum(change * (NOT is_dated)::int)
    FROM unnest(changes), LATERAL (VALUES (class_id), (0)) AS levels (class)
    GROUP BY 1, 2, 3
    HAVING sum(change * is_dated::int) <> 0 OR sum(change * (NOT is_dated)::int) <> 0
    ON CONFLICT (class_id, minute, queue_id) DO UPDATE
        SET arrivals = known.arrivals + excluded.arrivals, undated = known.undated + excluded.undated;
END;

CREATE FUNCTION arrival_bucket(class bigint, failed_at timestamptz, failed_after timestamptz, arrived_at timestamptz)
RETURNS arrival_change LANGUAGE sql STABLE
RETURN (class, date_trunc('minute', coalesce(failed_at, failed_after, arrived_at)), failed_at IS NOT NULL OR failed_after IS NULL, 0)::arrival_change;

CREATE OR REPLACE FUNCTION count_arrivals() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    changes arrival_change[] := ARRAY(
        SELECT ((bucket).class_id, (bucket).minute, (bucket).is_dated, count(*))::arrival_change
        FROM (SELECT arrival_bucket(class_id, failed_at, failed_after, arrived_at) FROM after) AS buckets (bucket) GROUP BY bucket
    );
BEGIN
    IF TG_OP = 'UPDATE' THEN
        changes := changes || ARRAY(
            SELECT ((bucket).class_id, (bucket).minute, (bucket).is_dated, -count(*))::arrival_change
            FROM (SELECT arrival_bucket(class_id, failed_at, failed_after, arrived_at) FROM before) AS buckets (bucket) GROUP BY bucket
        );
    END IF;
    PERFORM add_arrivals(changes);
    RETURN NULL;
END $$;

SELECT add_arrivals(ARRAY(
    SELECT ((bucket).class_id, (bucket).minute, (bucket).is_dated, count(*))::arrival_change
    FROM (SELECT arrival_bucket(class_id, failed_at, failed_after, arrived_at) FROM arrivals) AS buckets (bucket) GROUP BY bucket
));

CREATE TRIGGER count_changed AFTER UPDATE ON arrivals
    REFERENCING OLD TABLE AS before NEW TABLE AS after FOR EACH STATEMENT EXECUTE FUNCTION count_arrivals();

-- Stored messages are read again, for the times in their envelopes and logs. That hides nothing new.
INSERT INTO regroupings AS latest (queue_id, reached, total, may_mask_more)
SELECT id, (SELECT max(id) + 1 FROM messages), parked + reserved + replayed + in_doubt + discarded, false FROM queues
WHERE parked + reserved + replayed + in_doubt + discarded > 0
ON CONFLICT (queue_id) DO UPDATE SET
    reached = excluded.reached, total = excluded.total, done = 0, moved = 0, finished_at = NULL,
    may_mask_more = latest.may_mask_more AND latest.finished_at IS NULL;

-- Moves ---------------------------------------------------------------------------------------------------------

-- A move copies nothing from one class to another, so undoing it leaves nothing behind. Instead a message remembers
-- the classes that it has left, and what had been said of one by `left_at` still applies to it.
-- `lifted` has the holds on that class from which it has been released since.
CREATE TYPE origin AS (class_id bigint, left_at timestamptz, lifted bigint[]);

CREATE TYPE place AS (class_id bigint, own_class_id bigint);

ALTER TABLE messages
    -- When it was first sent, if SQS says, and else when it first arrived. Its age counts from here.
    ADD sent_at timestamptz,
    -- Its latest failure time, and whether that is more than the earliest possible.
    ADD failed_at timestamptz,
    ADD is_dated boolean NOT NULL DEFAULT true,
    -- As it would be without merges.
    ADD own_class_id bigint,
    ADD origins origin[] NOT NULL DEFAULT '{}',
    -- Where a move put it into a snoozed or resolved class whose status nobody has set since. There it stays in view.
    ADD unseen_in place[] NOT NULL DEFAULT '{}';

UPDATE messages m SET
    sent_at = (SELECT least(sent_at, arrived_at) FROM arrivals WHERE id = m.id),
    (failed_at, is_dated) = (
        SELECT CASE WHEN m.returns = 0 THEN coalesce(failed_after, arrived_at) ELSE m.arrived_at END, m.returns > 0 OR failed_after IS NULL
        FROM arrivals WHERE id = m.id
    ),
    own_class_id = (SELECT class_id FROM arrivals WHERE id = (SELECT deciding_arrival(m.id)));

UPDATE messages SET origins = inherited.origins FROM (
    SELECT heir, array_agg((class_id, noted_at, '{}')::origin) AS origins FROM (
        SELECT coalesce(c.root_id, c.id) AS heir, n.class_id, max(n.created_at) AS noted_at
        FROM inherited_notes i JOIN notes n ON n.id = i.note_id JOIN classes c ON c.id = i.class_id
        GROUP BY 1, 2
    ) noted GROUP BY heir
) inherited WHERE class_id = heir;

ALTER TABLE messages ALTER sent_at SET NOT NULL, ALTER failed_at SET NOT NULL, ALTER own_class_id SET NOT NULL;

-- IS NOT NULL keeps these from queries that want messages by id, for which Postgres would otherwise pick them as the
-- smaller. One that wants them by time compares that time, if only with -infinity.
CREATE INDEX ON messages (queue_id, state, sent_at) WHERE sent_at IS NOT NULL;
CREATE INDEX ON messages (class_id, sent_at) WHERE sent_at IS NOT NULL AND state = 'parked';
CREATE INDEX ON messages (class_id, failed_at) WHERE failed_at IS NOT NULL;
CREATE INDEX ON messages (class_id, id) WHERE returns > 0;
CREATE INDEX ON messages (class_id) WHERE unseen_in <> '{}';

-- When a queue's oldest message in this state was first sent.
DROP FUNCTION oldest_arrival;
CREATE FUNCTION oldest_sent(queue integer, wanted message_state) RETURNS timestamptz LANGUAGE sql STABLE
RETURN (SELECT sent_at FROM messages WHERE queue_id = queue AND state = wanted AND sent_at > '-infinity' ORDER BY sent_at LIMIT 1);

-- A class has at most one hold that was put on it, and those that were put on it while it was part of another.
CREATE TABLE holds (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    class_id bigint NOT NULL REFERENCES classes,
    -- The class that it was put on, which is the one above unless that was merged into it.
    given_to bigint NOT NULL REFERENCES classes,
    held_by bigint NOT NULL REFERENCES accounts,
    reason text NOT NULL,
    held_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON holds (class_id);
CREATE UNIQUE INDEX class_is_held_once ON holds (class_id) WHERE given_to = class_id;
-- A merge used to take a class's hold away from it.
INSERT INTO holds (class_id, given_to, held_by, reason)
SELECT coalesce((SELECT id FROM classes WHERE id = c.hold_from AND root_id = c.id), id), coalesce(hold_from, id), held_by, hold_reason
FROM classes c WHERE held_by IS NOT NULL;

DROP FUNCTION notes_of_class, is_in_tab;
DROP TABLE inherited_notes;

ALTER TABLE classes RENAME excused_until TO status_at;
ALTER TABLE classes
    ADD merged_at timestamptz,
    -- Also set where a person has taken the assignee off.
    ADD assigned_at timestamptz,
    -- A snooze ends after this many messages have failed since `status_at`.
    ADD snoozed_for bigint,
    -- Set while it is snoozed or resolved, and has failures from this time on that may end that.
    ADD unchecked_from timestamptz,
    -- How many of its waiting messages are `unseen_in` it.
    ADD moved_in bigint NOT NULL DEFAULT 0;
UPDATE classes SET
    merged_at = CASE WHEN merged_into IS NOT NULL THEN now() END,
    assigned_at = CASE WHEN assignee_id IS NOT NULL THEN now() END,
    snoozed_for = wakes_at_total - failures,
    status_at = CASE status WHEN 'snoozed' THEN now() WHEN 'came_back' THEN '-infinity' ELSE status_at END,
    unchecked_from = CASE WHEN status IN ('snoozed', 'resolved') THEN status_at END;
DROP INDEX classes_id_idx;
ALTER TABLE classes
    DROP held_by, DROP hold_reason, DROP hold_from, DROP hold_is_shared, DROP wakes_at_total, DROP failures;
CREATE INDEX ON classes (id) WHERE unchecked_from IS NOT NULL;

-- A merge is recorded on the class that went, and belongs in the history of the other too.
CREATE INDEX ON audit_events (coalesce(detail::jsonb ->> 'into', detail::jsonb ->> 'from'), seq)
    WHERE action IN ('class.merge', 'class.unmerge');

-- An arrival's part in its message's row. The engine has a struct with the same fields in the same order.
CREATE TYPE new_message AS (
    id bigint,
    class_id bigint,
    group_digest bytea,
    sent_at timestamptz,
    failed_at timestamptz,
    is_dated boolean,
    ruled_out text
);

-- Everywhere that a message has been, which ends with where it belongs now.
CREATE FUNCTION trail(origins origin[], own_class bigint) RETURNS origin[] LANGUAGE sql IMMUTABLE
RETURN origins || ROW(own_class, 'infinity', '{}')::origin;

-- A message that a rule takes counts as having left the class of its fingerprint when the rule was made, so that a hold
-- from before the rule reaches it.
CREATE FUNCTION origin_before_rule(own_class bigint, ruled_out text) RETURNS origin LANGUAGE sql STABLE STRICT
RETURN (
    SELECT (c.id, r.created_at, '{}')::origin FROM classes own
    JOIN rules r ON r.id = own.rule_id JOIN classes c ON c.queue_id = own.queue_id AND c.fingerprint = ruled_out
    WHERE own.id = own_class
);

-- How many of a class's messages have each entry in their trail.
CREATE TABLE class_origins (
    class_id bigint NOT NULL,
    origin_id bigint NOT NULL,
    left_at timestamptz NOT NULL,
    lifted bigint[] NOT NULL,
    messages bigint NOT NULL,
    open bigint NOT NULL,
    PRIMARY KEY (class_id, origin_id, left_at, lifted)
);
CREATE INDEX ON class_origins (origin_id) WHERE origin_id <> class_id;
INSERT INTO class_origins
SELECT m.class_id, o.class_id, o.left_at, o.lifted, count(*), count(*) FILTER (WHERE state IN ('parked', 'reserved', 'in_doubt'))
FROM messages m, unnest(trail(origins, own_class_id)) o GROUP BY 1, 2, 3, 4;

-- A class and those that it is merged into, each with the time since which it has been part of that one.
CREATE FUNCTION lineage(class bigint) RETURNS TABLE (id bigint, since timestamptz) LANGUAGE plpgsql STABLE ROWS 1 AS $$
BEGIN
    id := class;
    since := '-infinity';
    WHILE id IS NOT NULL LOOP
        RETURN NEXT;
        SELECT c.merged_into, greatest(since, c.merged_at) INTO id, since FROM classes c WHERE c.id = lineage.id;
    END LOOP;
END $$;

-- The classes that a class's messages are or have been part of, itself included.
CREATE FUNCTION sources_of(class bigint)
RETURNS TABLE (source_id bigint, left_at timestamptz, lifted bigint[], messages bigint, open bigint) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT l.id, o.left_at, o.lifted, o.messages, o.open FROM class_origins o, lineage(o.origin_id) l
    WHERE o.class_id = class AND o.messages > 0 AND l.since <= o.left_at;
END;

-- The `left_at` of a message that leaves this class now. It is the time of the last word on the class, and not the
-- time of day, so that the messages of many batches share one row of `class_origins`.
CREATE FUNCTION last_word_on(class bigint) RETURNS timestamptz LANGUAGE sql STABLE
RETURN (
    SELECT coalesce(max(greatest(
        c.assigned_at, c.status_at, c.merged_at,
        (SELECT max(held_at) FROM holds WHERE class_id = c.id),
        (SELECT max(created_at) FROM notes WHERE class_id = c.id)
    )), '-infinity')
    FROM lineage(class) l, LATERAL (SELECT * FROM classes WHERE id = l.id LIMIT 1) c
);

-- A message's origins once its own class is `own`, which is then no origin any more.
CREATE FUNCTION origins_after(origins origin[], old_own bigint, own bigint, ruled_out text) RETURNS origin[] LANGUAGE sql STABLE
RETURN ARRAY(
    SELECT DISTINCT ON (class_id) (class_id, left_at, lifted)::origin FROM (
        SELECT old_own, last_word_on(old_own), '{}'::bigint[], 1 WHERE old_own <> own
        UNION ALL SELECT *, 2 FROM unnest(origins)
        UNION ALL SELECT *, 3 FROM origin_before_rule(own, ruled_out)
    ) AS candidates (class_id, left_at, lifted, rank)
    WHERE class_id <> own ORDER BY class_id, rank
);

-- The snoozed and resolved classes that a message joins when its own class becomes `own`, or the one that it is in is
-- merged. Going back to where it was, under a status that it had there, is not joining.
CREATE FUNCTION would_hide(was place, origins origin[], own bigint) RETURNS SETOF place LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT c.id, own FROM lineage(own) l, LATERAL (SELECT id, status, status_at FROM classes WHERE id = l.id LIMIT 1) c
    WHERE c.status IN ('snoozed', 'resolved') AND CASE
        WHEN own = (was).own_class_id THEN c.id IN (SELECT id FROM lineage((was).class_id) WHERE id <> (was).class_id)
        ELSE NOT EXISTS (SELECT FROM unnest(origins) o WHERE o.class_id = own AND greatest(l.since, c.status_at) <= o.left_at)
    END;
END;

-- Whether a hold on one of a message's origins applies to it.
CREATE FUNCTION reaches(h holds, left_at timestamptz, lifted bigint[]) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN (h).held_at <= left_at AND (h).id <> ALL(lifted);

-- The holds on a class or on any of its messages, with how many of its messages each holds.
CREATE FUNCTION holds_on(class bigint) RETURNS TABLE (hold_id bigint, messages bigint, open bigint) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT id, sum(messages)::bigint, sum(open)::bigint FROM (
        SELECT h.id, s.messages, s.open FROM sources_of(class) s JOIN holds h ON h.class_id = s.source_id AND reaches(h, s.left_at, s.lifted)
        UNION ALL
        SELECT id, 0, 0 FROM holds WHERE class_id = class
    ) reaching GROUP BY id;
END;

-- Each of these messages with each hold that it is under.
CREATE FUNCTION holds_among(ids bigint[]) RETURNS TABLE (message_id bigint, class_id bigint, hold_id bigint) LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH trails AS MATERIALIZED (
        SELECT m.class_id, o.class_id AS origin_id, o.left_at, o.lifted, array_agg(m.id) AS members
        FROM messages m, unnest(trail(origins, own_class_id)) o
        WHERE m.id = ANY(ids) AND EXISTS (SELECT FROM holds) GROUP BY 1, 2, 3, 4
    )
    SELECT unnest(members), t.class_id, h.id FROM trails t, lineage(t.origin_id) l JOIN holds h ON h.class_id = l.id
    WHERE l.since <= t.left_at AND reaches(h, t.left_at, t.lifted);
END;

CREATE FUNCTION held_among(ids bigint[]) RETURNS SETOF bigint LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT DISTINCT message_id FROM holds_among(ids);
END;

-- The class whose assignee works on this one: itself, or else the assigned class that most of its messages came from.
CREATE FUNCTION assigned_in(class bigint) RETURNS bigint LANGUAGE sql STABLE
RETURN coalesce(
    (SELECT id FROM classes WHERE id = class AND assigned_at IS NOT NULL),
    (
        SELECT source_id FROM sources_of(class) s
        WHERE (SELECT assignee_id IS NOT NULL AND assigned_at <= s.left_at FROM classes WHERE id = source_id)
        GROUP BY source_id ORDER BY sum(messages) DESC, source_id LIMIT 1
    )
);

CREATE FUNCTION assignee_of(class bigint) RETURNS bigint LANGUAGE sql STABLE
RETURN (SELECT assignee_id FROM classes WHERE id = (SELECT assigned_in(class)));

CREATE FUNCTION classes_assigned_to(account bigint) RETURNS bigint[] LANGUAGE sql STABLE
RETURN ARRAY(
    WITH given AS MATERIALIZED (SELECT id, coalesce(root_id, id) AS root FROM classes WHERE assignee_id = account)
    SELECT id FROM given
    UNION
    SELECT class_id FROM (
        SELECT DISTINCT class_id FROM class_origins
        WHERE origin_id <> class_id AND origin_id = ANY(ARRAY(
            SELECT id FROM given UNION SELECT id FROM classes WHERE root_id = ANY(ARRAY(SELECT root FROM given))
        ))
        OFFSET 0
    ) followed WHERE assignee_of(class_id) = account
);

CREATE FUNCTION notes_of_class(class bigint) RETURNS SETOF bigint LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT n.id FROM (
        SELECT class, 'infinity'::timestamptz
        UNION SELECT id, 'infinity' FROM classes WHERE root_id = class
        UNION SELECT source_id, left_at FROM sources_of(class)
    ) AS sources (id, left_at)
    JOIN notes n ON n.class_id = sources.id AND n.created_at <= left_at GROUP BY n.id;
END;

-- The notes on the classes that a message is or has been part of.
CREATE FUNCTION class_notes_of(message bigint) RETURNS SETOF bigint LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT DISTINCT n.id FROM messages m, unnest(trail(origins, own_class_id)) o, lineage(o.class_id) l
    JOIN notes n ON n.class_id = l.id WHERE m.id = message AND greatest(l.since, n.created_at) <= o.left_at;
END;

-- A class's messages that have failed since its status was set, from `since` on. Those that a merge brought had
-- failed as another class.
CREATE FUNCTION failed_since_status(c classes, since timestamptz) RETURNS SETOF bigint LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT m.id FROM messages m
    WHERE class_id = (c).id AND failed_at > (c).status_at AND failed_at >= since
        AND (own_class_id = class_id OR arrived_at > (SELECT max(l.since) FROM lineage(own_class_id) l));
END;

-- `mine` is the classes that are assigned to whoever asks.
CREATE FUNCTION is_in_tab(c classes, tab text, mine bigint[]) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN CASE tab
    WHEN 'open' THEN (c).open > 0 AND ((c).status IN ('open', 'came_back') OR (c).moved_in > 0)
    WHEN 'mine' THEN (c).id = ANY(mine) AND ((c).status <> 'resolved' OR (c).moved_in > 0)
    WHEN 'came_back' THEN (c).status = 'came_back'
    WHEN 'snoozed' THEN (c).status = 'snoozed'
    WHEN 'resolved' THEN (c).status = 'resolved'
    ELSE (c).id IS NOT NULL
END;

-- A class's first and last failure follow from the messages that it has now. Null if it has none.
CREATE FUNCTION first_failure(class bigint) RETURNS TABLE (at timestamptz, is_dated boolean) LANGUAGE sql STABLE
BEGIN ATOMIC
    (SELECT failed_at, is_dated FROM messages WHERE class_id = class AND failed_at > '-infinity' ORDER BY failed_at LIMIT 1)
    UNION ALL
    -- A message that came back first failed earlier. Given `=`, Postgres may look for it in the primary key.
    SELECT coalesce(failed_at, failed_after, arrived_at), failed_at IS NOT NULL OR failed_after IS NULL FROM arrivals
    WHERE id = (
        SELECT id FROM messages WHERE class_id BETWEEN class AND class AND returns > 0 ORDER BY class_id, id LIMIT 1
    )
    ORDER BY 1 LIMIT 1;
END;

CREATE FUNCTION last_failure(class bigint) RETURNS TABLE (at timestamptz, is_dated boolean) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT failed_at, is_dated FROM messages WHERE class_id = class AND failed_at > '-infinity' ORDER BY failed_at DESC LIMIT 1;
END;

UPDATE classes c SET
    first_seen = coalesce((SELECT at FROM first_failure(c.id)), first_seen),
    last_seen = coalesce((SELECT at FROM last_failure(c.id)), last_seen);

-- Counts follow messages in the same transaction, so no page has to count rows.
DROP TYPE count_change;
CREATE TYPE count_change AS (
    class_id bigint, own_class_id bigint, origins origin[], is_unseen boolean, state message_state, change bigint,
    -- Of the failure times: their range, and a sum that changes when they do.
    first_at timestamptz, last_at timestamptz, times numeric
);

CREATE OR REPLACE FUNCTION count_messages() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    changes count_change[] := ARRAY(
        SELECT (class_id, own_class_id, origins, (class_id, own_class_id)::place = ANY(unseen_in), state, count(*),
            min(failed_at), max(failed_at), sum(microseconds(failed_at)))::count_change
        FROM after GROUP BY class_id, own_class_id, origins, unseen_in, state
    );
BEGIN
    IF TG_OP = 'UPDATE' THEN
        changes := changes || ARRAY(
            SELECT (class_id, own_class_id, origins, (class_id, own_class_id)::place = ANY(unseen_in), state, -count(*),
                NULL, NULL, -sum(microseconds(failed_at)))::count_change
            FROM before GROUP BY class_id, own_class_id, origins, unseen_in, state
        );
    END IF;
    WITH by_class AS (
        SELECT class_id, min(first_at) AS first_at, max(last_at) AS last_at, sum(times) <> 0 AS has_other_times,
            sum(change * (state = 'parked')::int) AS parked,
            sum(change * (state = 'reserved')::int) AS reserved,
            sum(change * (state = 'replayed')::int) AS replayed,
            sum(change * (state = 'in_doubt')::int) AS in_doubt,
            sum(change * (state = 'discarded')::int) AS discarded,
            sum(change * (is_unseen AND state IN ('parked', 'reserved', 'in_doubt'))::int) AS moved_in
        FROM unnest(changes) GROUP BY class_id
    ), by_origin AS (
        INSERT INTO class_origins AS known
        SELECT d.class_id, o.class_id, o.left_at, o.lifted, sum(change), sum(change * (state IN ('parked', 'reserved', 'in_doubt'))::int)
        FROM unnest(changes) d, unnest(trail(origins, own_class_id)) o GROUP BY 1, 2, 3, 4
        HAVING sum(change) <> 0 OR sum(change * (state IN ('parked', 'reserved', 'in_doubt'))::int) <> 0
        ON CONFLICT (class_id, origin_id, left_at, lifted) DO UPDATE
            SET messages = known.messages + excluded.messages, open = known.open + excluded.open
    ), counted AS (
        UPDATE classes c SET
            first_seen = coalesce((SELECT at FROM first_failure(c.id) WHERE has_other_times), c.first_seen),
            last_seen = coalesce((SELECT at FROM last_failure(c.id) WHERE has_other_times), c.last_seen),
            unchecked_from = least(c.unchecked_from, CASE
                WHEN has_other_times AND c.status IN ('snoozed', 'resolved') AND d.last_at > c.status_at THEN d.first_at
            END),
            parked = c.parked + d.parked, reserved = c.reserved + d.reserved,
            replayed = c.replayed + d.replayed, in_doubt = c.in_doubt + d.in_doubt,
            discarded = c.discarded + d.discarded, moved_in = c.moved_in + d.moved_in
        FROM by_class d WHERE c.id = d.class_id
        RETURNING c.queue_id, d.*
    )
    UPDATE queues q SET
        parked = q.parked + d.parked, reserved = q.reserved + d.reserved,
        replayed = q.replayed + d.replayed, in_doubt = q.in_doubt + d.in_doubt,
        discarded = q.discarded + d.discarded
    FROM (
        SELECT queue_id, sum(parked) AS parked, sum(reserved) AS reserved, sum(replayed) AS replayed,
            sum(in_doubt) AS in_doubt, sum(discarded) AS discarded
        FROM counted GROUP BY queue_id
    ) d
    WHERE q.id = d.queue_id;
    RETURN NULL;
END $$;

CREATE TRIGGER count_changed AFTER UPDATE ON messages REFERENCING OLD TABLE AS before NEW TABLE AS after
    FOR EACH STATEMENT EXECUTE FUNCTION count_messages();

-- As it was. It gives whole rows, whose columns were fixed when it was made.
CREATE OR REPLACE FUNCTION sample_of(class bigint, size bigint) RETURNS SETOF arrivals LANGUAGE sql STABLE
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
