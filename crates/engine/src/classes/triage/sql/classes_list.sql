-- One class, those merged into one, or a page of classes. A null filter does not apply. Needs a
-- plan made for these values, in which the sort key becomes an indexed one.
--
-- `oldest_parked` uses a row comparison, which only the index on messages (class_id, state, id) can
-- serve. Given `class_id =`, Postgres may read past the older messages of every other class.
--
-- $1 class; $2 queue; $3 has open messages; $4 order; $5 after this sort key; $6 after this id;
-- $7 rows; $8 merged into; $9 tab; $10 account; $11 part of the title; $12 scope.
SELECT
    c.id, c.title, c.format, c.has_error, c.parked, c.reserved, c.replayed, c.in_doubt, c.discarded,
    c.first_seen, c.last_seen, c.rule_id, c.permanent, c.looks_like, c.ruled_permanent,
    c.ruling_reason, c.hold_reason, c.hold_from, c.hold_is_shared, c.merged_into,
    c.status AS "status: ClassStatus", c.snoozed_until, c.fixed_in,
    c.wakes_at_total - c.failures AS snoozed_for,
    (SELECT name FROM queues WHERE id = c.queue_id) AS "queue!",
    (SELECT name FROM accounts WHERE id = c.held_by) AS holder,
    (SELECT name FROM accounts WHERE id = c.ruled_by) AS ruler,
    (SELECT name FROM accounts WHERE id = c.assignee_id) AS assignee,
    (
        SELECT arrived_at
        FROM arrivals
        WHERE id = (
                SELECT id
                FROM messages
                WHERE (class_id, state) >= (c.id, 'parked') AND c.parked > 0
                ORDER BY class_id, state, id
                LIMIT 1
            )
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
    AND ($9::text IS NULL OR is_in_tab(c, $9, $10))
    AND ($11::text IS NULL OR strpos(lower(c.title), lower($11)) > 0)
    AND (
        $6::bigint IS NULL OR CASE WHEN $4 = 'oldest' THEN c.id > $6 ELSE (key, c.id) < ($5, $6) END
    )
ORDER BY
    key DESC,
    CASE WHEN $4 <> 'oldest' THEN c.id END DESC,
    CASE WHEN $4 = 'oldest' THEN c.id END
LIMIT $7
