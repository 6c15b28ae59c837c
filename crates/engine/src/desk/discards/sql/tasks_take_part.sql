-- Takes the oldest part that no other worker has, of task $1 or of any. A rollback puts it back.
DELETE FROM task_parts p
USING tasks t
WHERE t.id = p.task_id
    AND p.id = (
        SELECT id
        FROM task_parts
        WHERE $1::bigint IS NULL OR task_id = $1
        ORDER BY id
        LIMIT 1
        FOR UPDATE SKIP LOCKED
    )
RETURNING
    p.task_id, p.queue_id, p.messages, t.kind AS "kind: TaskKind", t.actor AS "actor: Json<Actor>",
    t.reason AS "reason: SealedText", t.class_id
