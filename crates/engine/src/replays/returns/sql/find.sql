-- Every send that one of these arrivals might be a return of, latest first: by SQS id, by marker or
-- by payload. Each way has an index on sends. Needs the queue's lock.
--
-- LIMIT 2 (a rehearsal and a real send) and LIMIT 1 drop no row. They keep it one lookup for each
-- marker and message, where a join may read a whole table that has outgrown its statistics.
-- MATERIALIZED keeps the last WHERE out of the branches, where it would let Postgres search for SQS
-- ids in the index of payloads.
--
-- $1 queue; $2 digests of SQS ids; $3 the markers' replays; $4 the markers' messages;
-- $5 payload digests; $6 whether to look for rehearsals.
WITH found AS MATERIALIZED (
    SELECT *
    FROM sends
    WHERE id_digest = ANY($2)
    UNION
    SELECT s.*
    FROM
        unnest($3::bigint[], $4::bigint[]) AS marker (replay, message),
        LATERAL (SELECT * FROM sends WHERE replay_id = replay AND message_id = message LIMIT 2) s
    UNION
    SELECT s.*
    FROM
        (SELECT DISTINCT unnest($5::bytea[])) AS payload (digest),
        LATERAL (
            SELECT *
            FROM sends
            WHERE payload_digest = digest
                AND (stage = 0) = $6
                AND tried_at > now() - interval '14 days'
                AND (SELECT queue_id FROM replays WHERE id = replay_id) = $1
            ORDER BY tried_at DESC
            LIMIT cardinality($2)
        ) s
)

SELECT
    (found.*)::sends AS "row!: SendRow",
    coalesce(unsure_since, tried_at) AS "first_tried_at!",
    clock_timestamp() AS "now!", m.queue_id, m.own_class_id AS class_id,
    (
        SELECT
            CASE
                WHEN $6 THEN plan #> '{rehearsal,destination}'
                ELSE plan -> 'destinations' -> destination
            END ->> 'arn'
        FROM replays
        WHERE id = replay_id
    ) AS "destination_arn!"
FROM found, LATERAL (SELECT queue_id, own_class_id FROM messages WHERE id = message_id LIMIT 1) m
WHERE payload_digest IS NOT NULL AND (stage = 0) = $6
ORDER BY tried_at DESC, message_id
