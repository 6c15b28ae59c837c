-- The sends of these messages ($2) in replay $1, without its rehearsal. OFFSET 0 keeps it one
-- lookup for each message. Given the replay, Postgres may read all of its sends for each.
SELECT s.send AS "row!: SendRow"
FROM
    unnest($2::bigint[]) AS message,
    LATERAL (
        SELECT own AS send, replay_id, stage
        FROM sends own
        WHERE message_id = message
        OFFSET 0
    ) s
WHERE s.replay_id = $1 AND s.stage > 0
