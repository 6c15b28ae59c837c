-- The next sends of a stage, each with what may keep it from going. Needs the queue's lock.
--
-- The stage is given as a range so that only the index on (replay_id, state, stage, message_id) has
-- the order. Given `stage =`, Postgres may read a new replay by message, past all that it has sent.
--
-- $1 replay; $2 stage; $3 rows; $4 whether the plan keeps each group's order;
-- $5 after this message.
SELECT
    s AS "row!: SendRow",
    group_digest IS NOT NULL
    AND EXISTS (
        SELECT FROM sends failed
        WHERE failed.replay_id = s.replay_id
            AND failed.group_digest = s.group_digest
            AND failed.destination = s.destination
            AND (failed.stage = 0) = (s.stage = 0)
            AND failed.state IN ('returned', 'in_doubt', 'refused', 'released')
    ) AS "group_failed!",
    CASE
        WHEN $4 AND stage > 0 AND group_digest IS NOT NULL
            THEN (
                SELECT
                    ahead_in_group(m, '{parked,in_doubt}') IS NOT NULL
                    OR EXISTS (
                        SELECT FROM sends other
                        WHERE other.message_id = ahead_in_group(m, '{reserved}')
                            AND other.stage > 0
                            AND other.state IN ('waiting', 'sending', 'in_doubt')
                            AND other.replay_id <> s.replay_id
                    )
                FROM messages m
                WHERE m.id = s.message_id
            )
        ELSE FALSE
    END AS "overtakes!",
    stage > 0
    AND NOT vanished
    -- Where no queue has `copy` intake, this spares a call for each row.
    AND (SELECT min(arrival_id) FROM copies) IS NOT NULL
    AND has_vanished(message_id) AS "vanished!"
FROM sends s
WHERE replay_id = $1 AND state = 'waiting' AND (stage, message_id) > ($2, $5) AND stage <= $2
ORDER BY stage, message_id
LIMIT $3
