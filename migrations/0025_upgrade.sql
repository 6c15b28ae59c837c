-- What only a process with the key can do to a database from before sealing. The row goes once that is done.
CREATE TABLE upgrade AS SELECT now() AS since
WHERE EXISTS (SELECT FROM queues) OR EXISTS (SELECT FROM audit_reasons) OR EXISTS (SELECT FROM api_tokens);

UPDATE classes SET fingerprint = 'unkeyed/' || fingerprint WHERE rule_id IS NULL AND fingerprint <> 'raw';
CREATE INDEX ON classes (id) WHERE starts_with(fingerprint, 'unkeyed/');

-- Stored messages are read again, for their search terms and keys.
INSERT INTO regroupings (queue_id, reached, total)
SELECT id, (SELECT max(id) + 1 FROM messages), parked + reserved + replayed + in_doubt + discarded FROM queues
WHERE parked + reserved + replayed + in_doubt + discarded > 0
ON CONFLICT (queue_id) DO UPDATE SET
    reached = excluded.reached, total = excluded.total, done = 0, moved = 0, finished_at = NULL;
