-- How far Nixie is with the object of each of those messages ($1) that point to S3.
SELECT
    a.id, a.queue_id,
    coalesce(
        (SELECT o.state FROM s3_objects o WHERE o.arrival_id = a.id), 'waiting'
    ) AS "state!: ObjectState"
FROM arrivals a
WHERE a.id = ANY($1) AND 'object-not-checked' = ANY(a.remarks)
