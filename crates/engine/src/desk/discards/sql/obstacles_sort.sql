-- Groups messages by what keeps a discard, its confirmation or a restore from changing them, which
-- is null for those that it can change. Only under the queue's lock does the answer stay true.
--
-- $1 messages; $2 the state that they must be in; $3 the kind of change; $4 account.
SELECT
    CASE
        WHEN state <> $2 THEN 'taken'
        WHEN $3::task_kind = 'confirm_discard' AND settled_at IS NOT NULL THEN 'confirmed'
        WHEN removed IS NOT NULL THEN 'removed'
        WHEN $3 = 'confirm_discard' AND (discarded_by IS NOT DISTINCT FROM $4) THEN 'own_discard'
        WHEN $3 = 'restore' THEN NULL
        WHEN id IN (SELECT h.message_id FROM holds_among($1::bigint[]) h) THEN 'held'
        WHEN id IN (SELECT maybe_held_among($1)) THEN 'may_be_held'
    END AS "obstacle?: Obstacle",
    array_agg(id ORDER BY id) AS "ids!"
FROM messages
WHERE id = ANY($1)
GROUP BY 1
