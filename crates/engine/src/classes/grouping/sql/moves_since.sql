SELECT old AS "from!", class_id AS "to!", count(*) AS "messages!"
FROM unnest($1::bigint[], $2::bigint[]) AS classes_before (message, old) JOIN messages ON id = message
WHERE class_id <> old GROUP BY old, class_id
