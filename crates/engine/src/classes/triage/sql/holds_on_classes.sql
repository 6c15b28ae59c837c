-- The holds that reach each of these classes, with its own first.
SELECT
    class AS "class!", h.id, h.given_to, h.reason AS "reason: SealedText", reach.open AS "open!",
    (SELECT name FROM accounts WHERE id = h.held_by) AS "holder!",
    (SELECT title FROM classes WHERE id = h.given_to) AS "title!: SealedText"
FROM unnest($1::bigint[]) AS class, holds_on(class) reach
JOIN holds h ON h.id = reach.hold_id
WHERE EXISTS (SELECT FROM holds)
ORDER BY h.given_to <> class, h.id
