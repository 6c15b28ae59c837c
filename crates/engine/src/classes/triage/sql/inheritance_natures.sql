-- Each successor ($2) whose nature nobody has overruled takes a person's word on the class beside
-- it ($1). Of several, it takes one that says permanent. Needs the queue's lock.
WITH given AS (
    SELECT DISTINCT ON (successor) successor, old.*
    FROM
        unnest($1::bigint[], $2::bigint[]) AS pairs (class, successor),
        LATERAL (SELECT * FROM classes WHERE id = class LIMIT 1) old
    WHERE old.ruled_permanent IS NOT NULL
    ORDER BY successor, old.ruled_permanent DESC, old.id
)

UPDATE classes c
SET
    ruled_permanent = given.ruled_permanent,
    ruled_by = given.ruled_by,
    ruling_reason = given.ruling_reason
FROM given
WHERE c.id = given.successor AND c.ruled_permanent IS NULL
