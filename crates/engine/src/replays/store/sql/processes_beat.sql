-- Records heartbeat $2 of process $1. A row outlasts its process by a month, because one that was
-- only frozen would take its loss for a restore.
WITH forgotten AS (
    DELETE FROM processes
    WHERE seen_at < now() - interval '30 days' AND id <> $1
)

INSERT INTO processes (id, beat, seen_at)
VALUES ($1, $2, clock_timestamp())
ON CONFLICT (id) DO UPDATE
    SET beat = $2, seen_at = excluded.seen_at
RETURNING seen_at
