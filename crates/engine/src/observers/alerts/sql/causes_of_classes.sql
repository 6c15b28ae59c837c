-- The $2 of these classes that have the most failing messages.
SELECT c.id, failing_in(c) AS "messages!", count(*) OVER () AS "causes!"
FROM classes c
WHERE c.id = ANY($1)
ORDER BY failing_in(c) DESC, c.id
LIMIT $2
