-- Starts a pass over the $2 messages of queue $1, in place of any earlier pass. They are outdated
-- if the queue's edition has risen since the last pass started. Needs the queue's lock.
INSERT INTO regroupings AS latest (queue_id, total, reached, edition, outdated_since)
SELECT
    id, $2, (SELECT coalesce(max(m.id), 0) + 1 FROM messages m), edition,
    CASE WHEN edition > 1 THEN now() END
FROM queues
WHERE id = $1
ON CONFLICT (queue_id) DO UPDATE
    SET
        total = $2,
        reached = excluded.reached,
        edition = excluded.edition,
        outdated_since = coalesce(
            latest.outdated_since, CASE WHEN excluded.edition > latest.edition THEN now() END
        ),
        done = 0,
        moved = 0,
        finished_at = NULL
