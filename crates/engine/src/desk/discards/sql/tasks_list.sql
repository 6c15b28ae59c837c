-- Task $1, or else every unfinished one. All of a task's queues must be in the scope ($2).
SELECT
    id, kind AS "kind: TaskKind", actor ->> 'name' AS "by!", reason AS "reason: SealedText",
    started_at, total, done, skipped
FROM tasks
WHERE CASE WHEN $1::bigint IS NULL THEN done + skipped < total ELSE id = $1 END
    AND ($2::int[] IS NULL OR queues <@ $2)
ORDER BY id
