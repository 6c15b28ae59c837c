-- What process $1 needs to tell whether the database was restored: its identity now and before, the
-- process's own last heartbeat, and the last of any that ended without stopping.
SELECT
    identity_now() AS "identity!: Json<BTreeMap<String, String>>",
    identity AS "known: Json<BTreeMap<String, String>>",
    restored_at,
    (SELECT beat FROM processes WHERE id = $1) AS own_beat,
    clock_timestamp() AS "now!",
    (
        SELECT max(seen_at)
        FROM processes
        WHERE NOT stopped AND seen_at > (SELECT max(seen_at) - interval '5 seconds' FROM processes)
    ) AS vanished_at
FROM database_identity
WHERE only_row
