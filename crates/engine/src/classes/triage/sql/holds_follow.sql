-- A release in a class freed only the messages that it had, so the hold counts there again when it
-- brings more ($1). Gives where a hold holds nothing but these. Needs the queue's lock.
WITH brought AS (
    SELECT class_id, hold_id, count(*) AS messages, bool_or(is_lifted) AS is_lifted
    FROM holds_among($1)
    GROUP BY class_id, hold_id
),

renewed AS (
    UPDATE holds h
    SET
        lifted_in = ARRAY(
            SELECT unnest(lifted_in)
            EXCEPT
            SELECT class_id FROM brought WHERE hold_id = h.id
        )
    WHERE id IN (SELECT hold_id FROM brought WHERE is_lifted)
)

SELECT DISTINCT h.given_to, b.class_id AS "class_id!"
FROM brought b
JOIN holds h ON h.id = b.hold_id
WHERE h.given_to <> b.class_id
    AND (
        b.is_lifted
        OR b.messages = (SELECT o.messages FROM holds_on(b.class_id) o WHERE o.hold_id = h.id)
    )
