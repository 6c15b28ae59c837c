-- Counts the parked messages of which list $1 cannot say whether it means them. Run it after
-- `match_keys.sql`. It reads all of the queue's parked messages.
SELECT count(*) AS "count!"
FROM key_lists l
JOIN messages m USING (queue_id)
JOIN arrivals a ON a.id = m.id
WHERE l.id = $1
    AND m.state = 'parked'
    AND CASE
        WHEN can_be_checked(a.key_digests, l) THEN FALSE
        ELSE listed_as(a.key_digests, l.id, l.pointer_digest) IS NULL
    END
