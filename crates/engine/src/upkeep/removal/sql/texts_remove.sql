-- Puts $2 in place of each whole text that $1 names. Needs the locks of their queues.
WITH in_classes AS (
    UPDATE classes
    SET
        title = CASE WHEN 'title/' || id = ANY($1) THEN $2::bytea ELSE title END,
        ruling_reason = CASE WHEN 'ruling/' || id = ANY($1) THEN $2::bytea ELSE ruling_reason END
    WHERE ARRAY['title/' || id, 'ruling/' || id] && $1::text[]
),

in_holds AS (
    UPDATE holds SET reason = $2::bytea WHERE 'hold/' || id = ANY($1)
),

in_rules AS (
    UPDATE rules SET title = $2::bytea, shown_title = NULL WHERE 'rule_title/' || id = ANY($1)
),

in_replays AS (
    UPDATE replays
    SET
        reason = CASE WHEN 'replay_reason/' || id = ANY($1) THEN $2::bytea ELSE reason END,
        status = CASE WHEN 'replay_status/' || id = ANY($1) THEN $2::bytea ELSE status END,
        break_glass_reason
        = CASE WHEN 'break_glass/' || id = ANY($1) THEN $2::bytea ELSE break_glass_reason END
    WHERE ARRAY['replay_reason/' || id, 'replay_status/' || id, 'break_glass/' || id] && $1
),

in_stages AS (
    UPDATE stages SET verdict_reason = $2::bytea
    WHERE 'verdict/' || replay_id || '.' || number = ANY($1)
),

in_tasks AS (
    UPDATE tasks SET reason = $2::bytea WHERE 'task/' || id = ANY($1)
)

UPDATE alerts SET detail = $2::bytea WHERE 'alert/' || id = ANY($1)
