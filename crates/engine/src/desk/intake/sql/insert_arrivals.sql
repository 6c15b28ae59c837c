INSERT INTO arrivals (
    message_id, sqs_message_id, key_id, sealed, source_arn, group_digest, payload_digest, verbatim_digest, verbatim_size, sent_at, failing_since,
    id, class_id, has_error, format, preview, claimed_destination, original_digest, original_size, aliases, remarks, business_keys, hidden_keys, facets, terms,
    queue_id, was_watched
)
SELECT new.*, $1, coalesce(failing_since >= (
    SELECT date_trunc('second', watching_since) FROM intake_health
    WHERE queue_id = $1 AND problem IS NULL AND checked_at > now() - make_interval(secs => $4)
), false)
FROM unnest($2::new_arrival[], $3::arrival_reading[]) AS new
