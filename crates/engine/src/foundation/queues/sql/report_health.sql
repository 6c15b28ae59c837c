-- Records that intake has checked queue $1, with its problem ($2) if any. A problem, or $3 seconds
-- of silence, breaks the watch. $4 is whether it found nothing more to take in.
UPDATE intake_health
SET
    checked_at = now(),
    problem = $2,
    watching_since = CASE
        WHEN problem IS NULL AND checked_at > now() - make_interval(secs => $3) THEN watching_since
        ELSE now()
    END,
    caught_up_at = CASE WHEN $4 THEN now() ELSE caught_up_at END,
    failing_since = CASE WHEN $2::text IS NOT NULL THEN coalesce(failing_since, now()) END
WHERE queue_id = $1
