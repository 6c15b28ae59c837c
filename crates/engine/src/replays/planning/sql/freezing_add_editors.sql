-- Adds to the earlier authors of replay $1 whoever wrote a stored edit that it sends again for one
-- of these messages ($2). Needs the queue's lock.
UPDATE replays r
SET
    earlier_authors = r.earlier_authors || ARRAY(
        SELECT unnest(authors_of(editing))
        FROM replays editing
        WHERE r.plan ->> 'send' = 'edited'
            AND id <> $1
            AND id IN (
                SELECT first.replay_id
                FROM
                    unnest($2::bigint[]) AS own (message_id),
                    LATERAL (
                        SELECT replay_id
                        FROM sends
                        WHERE message_id = own.message_id
                            AND edit_id IS NOT NULL
                            AND state = 'returned'
                    ) first
            )
        EXCEPT
        SELECT unnest(r.earlier_authors)
    )
WHERE id = $1
