-- A page of sends, by replay and message. Needs a plan made for these values.
--
-- LIMIT 1 keeps it one lookup for each send. As a join, Postgres may read arrivals in order from
-- the oldest.
--
-- $1 replay, or null; $2 state, or null; $3 after this replay; $4 after this message; $5 rows;
-- $6 whether to list rehearsals; $7 scope; $8 only those not sent.
SELECT
    s.replay_id, s.message_id, s.stage, s.state AS "outcome: SendState",
    s.detail AS "detail: MaybeSealed", s.tried_at, s.sqs_message_id,
    (SELECT id FROM edits WHERE id = s.edit_id AND key_id <> 0) AS edit_id,
    (
        SELECT
            CASE
                WHEN $6 THEN plan #> '{rehearsal,destination}'
                ELSE plan -> 'destinations' -> s.destination
            END ->> 'name'
        FROM replays
        WHERE id = s.replay_id
    ) AS "destination!"
FROM
    sends s,
    LATERAL (
        SELECT queue_id
        FROM arrivals
        WHERE id = s.message_id
        LIMIT 1
    ) a
WHERE ($1::bigint IS NULL OR s.replay_id = $1)
    AND ($2::send_state IS NULL OR s.state = $2)
    AND (s.replay_id, s.message_id) > ($3, $4)
    AND CASE WHEN $6 THEN s.stage = 0 ELSE s.stage > 0 END
    AND is_within(a.queue_id, $7)
    AND (NOT $8 OR s.state IN ('refused', 'released'))
ORDER BY s.replay_id, s.message_id
LIMIT $5
