-- Counts how the messages in $1 have moved since each was in the class beside it in $2.
SELECT old AS "from!", class_id AS "to!", count(*) AS "messages!"
FROM unnest($1::bigint[], $2::bigint[]) AS classes_before (message, old)
JOIN messages ON id = message
WHERE class_id <> old
GROUP BY old, class_id
