-- How intake has kept up with queue $1. A problem, or $2 seconds of silence, is a break. The time
-- is the clock's, so that under the queue's lock it is later than every decision before it.
-- Also takes $3 ids for arrivals. They rise in the order of arrival, which is that of a replay.
SELECT
    ARRAY(SELECT nextval('arrivals_id_seq') FROM generate_series(1, $3::int) ORDER BY 1) AS "ids!",
    clock_timestamp() AS "now!",
    CASE
        WHEN problem IS NULL AND checked_at > now() - make_interval(secs => $2) THEN watching_since
    END AS since,
    caught_up_at
FROM intake_health
WHERE queue_id = $1
