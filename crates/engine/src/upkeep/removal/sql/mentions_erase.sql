-- Removes a key from the free text and the key lists of these queues. A title loses only the key,
-- and a reason goes whole. Needs the queues' locks.
--
-- $1 pattern; $2 queues; $3 what to say instead; $4 the key's pointer, or null for any.
WITH in_classes AS (
    UPDATE classes
    SET
        title = regexp_replace(title, $1, $3, 'gi'),
        ruling_reason = unless(ruling_reason, $1, $3)
    WHERE queue_id = ANY($2) AND concat_ws(' ', title, ruling_reason) ~* $1
),

in_holds AS (
    UPDATE holds
    SET reason = $3
    WHERE reason ~* $1 AND (SELECT queue_id FROM classes WHERE id = class_id) = ANY($2)
),

in_replays AS (
    UPDATE replays
    SET
        reason = unless(reason, $1, $3),
        status = unless(status, $1, $3),
        break_glass_reason = unless(break_glass_reason, $1, $3)
    WHERE queue_id = ANY($2) AND concat_ws(' ', reason, status, break_glass_reason) ~* $1
),

in_stages AS (
    UPDATE stages
    SET verdict_reason = $3
    WHERE verdict_reason ~* $1 AND replay_id IN (SELECT id FROM replays WHERE queue_id = ANY($2))
),

in_tasks AS (
    UPDATE tasks
    SET reason = $3
    WHERE queues && $2 AND reason ~* $1
),

in_rules AS (
    UPDATE rules
    SET title = regexp_replace(title, $1, $3, 'gi')
    WHERE queue_id = ANY($2) AND title ~* $1
),

in_alerts AS (
    UPDATE alerts
    SET detail = $3
    WHERE queue_id = ANY($2) AND detail ~* $1
)

DELETE FROM listed_keys
WHERE list_id IN (
        SELECT id
        FROM key_lists
        WHERE queue_id = ANY($2) AND ($4::text IS NULL OR pointer = $4)
    )
    AND key ~* ('^' || $1 || '$')
