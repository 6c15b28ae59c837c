-- The name of the queue that an audit subject, such as `replay/7`, belongs to.
CREATE FUNCTION queue_of(subject text) RETURNS text LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT CASE WHEN starts_with(subject, 'queue/') THEN substr(subject, 7) ELSE (SELECT name FROM queues WHERE id = CASE kind
        WHEN 'class' THEN (SELECT queue_id FROM classes WHERE id = wanted)
        WHEN 'drill' THEN (SELECT queue_id FROM drills WHERE id = wanted)
        WHEN 'key_list' THEN (SELECT queue_id FROM key_lists WHERE id = wanted)
        WHEN 'message' THEN (SELECT queue_id FROM messages WHERE id = wanted)
        WHEN 'note' THEN (
            SELECT coalesce((SELECT queue_id FROM classes WHERE id = n.class_id), (SELECT queue_id FROM messages WHERE id = n.message_id))
            FROM notes n WHERE id = wanted
        )
        WHEN 'replay' THEN (SELECT queue_id FROM replays WHERE id = wanted)
        WHEN 'rule' THEN (SELECT queue_id FROM rules WHERE id = wanted)
    END) END
    FROM (SELECT split_part(subject, '/', 1), substring(subject FROM '^\w+/([0-9]{1,18})$')::bigint) AS parts (kind, wanted);
END;

CREATE FUNCTION unless(said text, pattern text, instead text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN said ~* pattern THEN instead ELSE said END;

-- The trail holds this of every plan, so no migration may rewrite one.
CREATE FUNCTION plan_digest(plan jsonb) RETURNS text LANGUAGE sql STABLE
RETURN encode(sha256(convert_to(plan::text, 'UTF8')), 'hex');
