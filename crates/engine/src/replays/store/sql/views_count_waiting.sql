-- Counts the replays in the scope ($2) that wait for approval, for review, or for their requester
-- ($1) to see the outcome. Each count has an index on replays.
SELECT
    (
        SELECT count(*)
        FROM replays
        WHERE state = 'pending' AND is_within(queue_id, $2)
    ) AS "approval!",
    (
        SELECT count(*)
        FROM replays
        WHERE break_glass_reason IS NOT NULL AND reviewer_id IS NULL AND is_within(queue_id, $2)
    ) AS "review!",
    (
        SELECT count(*)
        FROM replays r
        WHERE requester_id = $1 AND has_new_outcome(r) AND is_within(queue_id, $2)
    ) AS "new_outcomes!"
