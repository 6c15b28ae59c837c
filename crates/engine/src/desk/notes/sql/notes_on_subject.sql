-- The latest notes on a class or a message, each with what it said before.
--
-- $1 class, or null; $2 message, or null; $3 before this time, or null; $4 rows;
-- $5 whether a message's include those on its classes.
SELECT
    n.id, n.created_at, n.text AS "text: SealedText", a.name,
    c.id AS "class?", c.title AS "title?: SealedText",
    ARRAY(
        SELECT (e.corrected_at, e.text::bytea)
        FROM earlier_notes e
        WHERE note_id = n.id
        ORDER BY e.corrected_at
    ) AS "earlier!: Vec<(OffsetDateTime, SealedText)>"
FROM notes n
JOIN accounts a ON a.id = n.author_id
LEFT JOIN classes c ON c.id = n.class_id AND c.id IS DISTINCT FROM $1
WHERE (
    n.id = ANY(ARRAY(
        SELECT notes_of_class($1)
        UNION ALL
        SELECT class_notes_of($2) WHERE $5
    ))
    OR message_id = $2
)
AND ($3::timestamptz IS NULL OR n.created_at < $3)
ORDER BY n.created_at DESC
LIMIT $4
