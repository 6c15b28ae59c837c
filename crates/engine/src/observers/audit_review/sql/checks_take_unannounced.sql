-- Takes the oldest checkpoint that has not been announced.
UPDATE audit_check
SET announced = next.id
FROM (
    SELECT *
    FROM audit_checkpoints
    WHERE id > (SELECT announced FROM audit_check)
    ORDER BY id
    LIMIT 1
) next
WHERE only_row
RETURNING checkpoint AS "checkpoint: Json<Checkpoint>"
