-- Stores a batch of arrivals. The columns are in the order of the fields of `new_arrival` and then
-- `arrival_reading`. Needs the queue's lock, and the messages to be stored first.
--
-- $1 queue; $2 arrivals; $3 their readings;
-- $4 seconds of silence after which intake counts as stalled.
INSERT INTO arrivals (
    message_id, sqs_message_id, key_id, sealed, source_arn, group_digest, payload_digest,
    verbatim_digest, verbatim_size, sent_at, failing_since, id, class_id, has_error, format,
    preview, claimed_destination, original_digest, original_size, aliases, remarks, business_keys,
    hidden_keys, facets, terms, queue_id, was_watched
)
SELECT
    new.*, $1,
    coalesce(
        failing_since >= (
            SELECT date_trunc('second', watching_since)
            FROM intake_health
            WHERE queue_id = $1
                AND problem IS NULL
                AND checked_at > now() - make_interval(secs => $4)
        ),
        FALSE
    )
FROM unnest($2::new_arrival[], $3::arrival_reading[]) AS new
