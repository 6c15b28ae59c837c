-- The classes in which a hold on another class holds nothing but the messages $1.
WITH brought AS (
    SELECT class_id, hold_id, count(*) AS messages
    FROM holds_among($1)
    GROUP BY class_id, hold_id
)

SELECT DISTINCT h.given_to, b.class_id AS "class_id!"
FROM brought b
JOIN holds h ON h.id = b.hold_id
WHERE h.given_to <> b.class_id
    AND b.messages = (SELECT o.messages FROM holds_on(b.class_id) o WHERE o.hold_id = h.id)
