-- Notes the earliest that SQS can drop a copy from queue $1, whose retention is $2 seconds.
UPDATE intake_health
SET
    expires_at = make_interval(secs => $2) + (
        SELECT min((SELECT coalesce(sent_at, arrived_at) FROM arrivals WHERE id = arrival_id))
        FROM copies
        WHERE queue_id = $1 AND state <> 'vanished'
    )
WHERE queue_id = $1
