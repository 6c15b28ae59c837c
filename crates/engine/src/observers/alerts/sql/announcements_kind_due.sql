-- Whether the queue is already known to be failing, and whether it was announced too recently for
-- another alert. A drill does not wait.
SELECT
    exists(
        SELECT FROM alerts
        WHERE queue_id = $1 AND kind = 'first_message' AND resolved_at IS NULL
    ) AS "is_known!",
    EXISTS (
        SELECT FROM alerts
        WHERE queue_id = $1
            AND kind IN ('first_message', 'new_class')
            AND fired_at > now() - interval '5 minutes'
    )
    AND NOT EXISTS (SELECT FROM drills WHERE queue_id = $1 AND due_at IS NOT NULL) AS "is_too_soon!"
