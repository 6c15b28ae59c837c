-- The sends of these messages ($2) in replay $1, without its rehearsal. LIMIT 1 drops no row, and
-- keeps it one lookup for each message.
SELECT s.send AS "row!: SendRow"
FROM
    unnest($2::bigint[]) AS message,
    LATERAL (
        SELECT own AS send
        FROM sends own
        WHERE replay_id = $1 AND message_id = message AND stage > 0
        LIMIT 1
    ) s
