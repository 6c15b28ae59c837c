SELECT id, kind AS "kind: TaskKind", actor ->> 'name' AS "by!", reason, started_at, total, done, skipped FROM tasks
WHERE CASE WHEN $1::bigint IS NULL THEN done + skipped < total ELSE id = $1 END AND (queues <@ $2) IS NOT FALSE ORDER BY id
