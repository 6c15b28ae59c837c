WITH c AS (
    UPDATE classes SET title = regexp_replace(title, $1, $3, 'gi'), hold_reason = unless(hold_reason, $1, $3),
        ruling_reason = unless(ruling_reason, $1, $3)
    WHERE queue_id = ANY($2) AND concat_ws(' ', title, hold_reason, ruling_reason) ~* $1
), r AS (
    UPDATE replays SET reason = unless(reason, $1, $3), status = unless(status, $1, $3), break_glass_reason = unless(break_glass_reason, $1, $3)
    WHERE queue_id = ANY($2) AND concat_ws(' ', reason, status, break_glass_reason) ~* $1
), s AS (
    UPDATE stages SET verdict_reason = $3 WHERE verdict_reason ~* $1 AND replay_id IN (SELECT id FROM replays WHERE queue_id = ANY($2))
), t AS (
    UPDATE tasks SET reason = $3 WHERE queues && $2 AND reason ~* $1
), u AS (
    UPDATE rules SET title = regexp_replace(title, $1, $3, 'gi') WHERE queue_id = ANY($2) AND title ~* $1
), a AS (
    UPDATE alerts SET detail = $3 WHERE queue_id = ANY($2) AND detail ~* $1
)
DELETE FROM listed_keys WHERE list_id IN (SELECT id FROM key_lists WHERE queue_id = ANY($2) AND (pointer = $4) IS NOT FALSE)
    AND key ~* ('^' || $1 || '$')
