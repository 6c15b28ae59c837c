-- Stores a batch of arrivals. The columns are in the order of the fields of `new_arrival` and then
-- `arrival_reading`. Needs the queue's lock, and the messages to be stored first.
--
-- $1 queue; $2 arrivals; $3 their readings; $4 since when intake has worked without a break.
INSERT INTO arrivals (
    message_id, sqs_message_id, key_id, sealed, source_arn, group_digest, payload_digest,
    verbatim_digest, verbatim_size, sent_at, failing_since, failed_after, id, class_id, has_error,
    format, summary, claimed_destination, original_digest, original_size, aliases, remarks,
    business_keys, key_digests, version_digest, block, failed_at, ruled_out, id_digest, queue_id,
    was_watched
)
SELECT new.*, $1, coalesce(failing_since >= date_trunc('second', $4::timestamptz), FALSE)
FROM unnest($2::new_arrival[], $3::arrival_reading[]) AS new
