-- Sets the text of note $1 to $2 and keeps what it said. The count cannot see the row that this
-- statement adds, hence the 1.
WITH old AS (
    SELECT text
    FROM notes
    WHERE id = $1
    FOR NO KEY UPDATE
),

kept AS (
    INSERT INTO earlier_notes (note_id, text)
    SELECT $1, text
    FROM old
)

UPDATE notes
SET text = $2
FROM old
WHERE id = $1
RETURNING created_at, (SELECT count(*) + 1 FROM earlier_notes WHERE note_id = $1) AS "corrections!"
