-- The title of every class that a list could show.
--
-- $1 queue, or null; $2 scope; $3 also those merged into this class, or null.
SELECT id, title AS "title: SealedText"
FROM classes
WHERE (open + replayed + discarded > 0 OR merged_into = $3)
    AND ($1::int IS NULL OR queue_id = $1)
    AND is_within(queue_id, $2)
