-- The message that a class has its title from. Null if the title is a neutral one, and 0 if nobody knows which it was.
ALTER TABLE classes ADD title_from bigint DEFAULT 0;
ALTER TABLE classes ALTER title_from DROP DEFAULT;
CREATE INDEX ON classes (title_from);
ALTER TYPE new_class ADD ATTRIBUTE title_from bigint;

ALTER TABLE failures
    ALTER error_type TYPE sealed_text USING unsealed(error_type),
    ALTER error_text TYPE sealed_text USING unsealed(error_text),
    ALTER stack TYPE sealed_text USING unsealed(stack),
    ALTER context TYPE sealed_text USING unsealed(context);
ALTER TYPE new_failure
    ALTER ATTRIBUTE error_type TYPE bytea, ALTER ATTRIBUTE error_text TYPE bytea,
    ALTER ATTRIBUTE stack TYPE bytea, ALTER ATTRIBUTE context TYPE bytea;

-- The classes of an incident, in place of a `detail`: {"named": [[class, messages]], "unnamed": how many more}.
ALTER TABLE alerts ADD causes jsonb;

-- Its detail had a line of "12 × title" for each class, and perhaps "and 3 more".
WITH lines AS (
    SELECT a.id, a.queue_id, place, regexp_match(line, '^([0-9,]+) × (.*)$') AS cause,
        replace(substring(line FROM '^and ([0-9,]+) more$'), ',', '')::bigint AS more
    FROM alerts a, string_to_table(a.detail, E'\n') WITH ORDINALITY AS l (line, place)
    WHERE a.kind::text IN ('first_message', 'new_class', 'came_back', 'surge', 'backlog')
), titles AS (
    SELECT queue_id, title::bytea, min(id) AS class FROM classes GROUP BY 1, 2
), found AS (
    SELECT l.id, jsonb_build_object(
        'named', coalesce(jsonb_agg(ARRAY[class, replace(cause[1], ',', '')::bigint] ORDER BY place) FILTER (WHERE class IS NOT NULL), '[]'),
        'unnamed', coalesce(sum(coalesce(more, 1)) FILTER (WHERE class IS NULL), 0)
    ) AS causes
    FROM lines l LEFT JOIN titles t ON t.queue_id = l.queue_id AND t.title = unsealed(cause[2])
    GROUP BY l.id
)
UPDATE alerts a SET causes = found.causes, detail = NULL FROM found WHERE a.id = found.id;

ALTER TABLE alerts
    ALTER summary TYPE sealed_text USING unsealed(summary),
    ALTER detail TYPE sealed_text USING unsealed(detail),
    ALTER ending TYPE sealed_text USING unsealed(ending);
ALTER TABLE alert_updates ALTER summary TYPE sealed_text USING unsealed(summary);

ALTER TABLE regroupings DROP may_mask_more;
DROP FUNCTION unless;

-- The title that a rule gives its class, once masking has changed it.
ALTER TABLE rules ADD shown_title sealed_text;
