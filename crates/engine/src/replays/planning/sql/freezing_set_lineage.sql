-- Records that replay $1 revises $2, and its earlier authors: those in $3, and whoever wrote a
-- stored edit that it sends again. Gives their names, without the requester's.
UPDATE replays r
SET
    revises = $2,
    earlier_authors = $3::bigint[] || ARRAY(
        SELECT unnest(authors_of(editing))
        FROM replays editing
        WHERE r.plan ->> 'send' = 'edited'
            AND id <> $1
            AND id IN (
                SELECT first.replay_id
                FROM
                    sends own,
                    LATERAL (
                        SELECT replay_id
                        FROM sends
                        WHERE message_id = own.message_id
                            AND edit_id IS NOT NULL
                            AND state = 'returned'
                    ) first
                WHERE own.replay_id = $1 AND own.edit_id IS NOT NULL
            )
        EXCEPT
        SELECT unnest($3)
    )
WHERE id = $1
RETURNING
    ARRAY(
        SELECT name
        FROM accounts
        WHERE id = ANY(earlier_authors) AND id <> requester_id
        ORDER BY name
    ) AS "names!"
