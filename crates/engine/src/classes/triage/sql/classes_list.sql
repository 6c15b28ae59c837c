-- One class, those merged into one, or a page of classes. A null filter does not apply. Needs a
-- plan made for these values, in which the sort key becomes an indexed one.

--
-- $1 class; $2 queue; $3 has open messages; $4 order; $5 after this sort key; $6 after this id;
-- $7 rows; $8 merged into; $9 tab; $10 account; $11 only these classes; $12 scope.
SELECT
    c.id, c.title AS "title: SealedText",
    c.format, c.has_error, c.parked, c.reserved, c.replayed, c.in_doubt, c.discarded,
    c.first_seen, c.last_seen, c.rule_id, c.permanent, c.looks_like, c.ruled_permanent,
    c.ruling_reason AS "ruling_reason: SealedText", c.merged_into,
    CASE WHEN c.status IN ('snoozed', 'resolved') THEN c.moved_in ELSE 0 END AS "moved_in!",
    c.status AS "status: ClassStatus", c.snoozed_until, c.fixed_in AS "fixed_in: SealedText",
    CASE
        WHEN c.snoozed_for IS NOT NULL
            THEN c.snoozed_for - (SELECT count(*) FROM failed_since_status(c, '-infinity'))
    END AS snoozed_for,
    (SELECT is_dated FROM first_failure(c.id)) IS NOT FALSE AS "first_seen_is_known!",
    (SELECT is_dated FROM last_failure(c.id)) IS NOT FALSE AS "last_seen_is_known!",
    (SELECT name FROM queues WHERE id = c.queue_id) AS "queue!",
    (SELECT url LIKE '%.fifo' FROM queues WHERE id = c.queue_id) AS "age_is_at_least!",
    (SELECT name FROM accounts WHERE id = c.ruled_by) AS ruler,
    (
        SELECT (a.name, k.id, k.title::bytea)
        FROM classes k
        JOIN accounts a ON a.id = k.assignee_id
        WHERE k.id = (SELECT assigned_in(c.id))
    ) AS "assignment: (String, i64, SealedText)",
    (
        SELECT min(sent_at)
        FROM messages
        WHERE class_id = c.id AND state = 'parked' AND sent_at > '-infinity'
    ) AS oldest_parked
FROM
    classes c,
    LATERAL (
        SELECT CASE $4 WHEN 'largest' THEN c.open WHEN 'latest' THEN microseconds(c.last_seen) END
    ) AS sort (key)
WHERE CASE
        WHEN $1::bigint IS NOT NULL THEN c.id = $1
        WHEN $8::bigint IS NOT NULL THEN c.merged_into = $8
        ELSE c.open + c.replayed + c.discarded > 0
    END
    AND ($2::int IS NULL OR c.queue_id = $2)
    AND is_within(c.queue_id, $12)
    AND ($3::bool IS NULL OR CASE WHEN $3 THEN c.open > 0 ELSE c.open = 0 END)
    AND ($9::text IS NULL OR is_in_tab(c, $9, (SELECT classes_assigned_to($10))))
    AND ($11::bigint[] IS NULL OR c.id = ANY($11))
    AND (
        $6::bigint IS NULL OR CASE WHEN $4 = 'oldest' THEN c.id > $6 ELSE (key, c.id) < ($5, $6) END
    )
ORDER BY
    key DESC,
    CASE WHEN $4 <> 'oldest' THEN c.id END DESC,
    CASE WHEN $4 = 'oldest' THEN c.id END
LIMIT $7
