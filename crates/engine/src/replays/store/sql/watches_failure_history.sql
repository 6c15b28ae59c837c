SELECT clock_timestamp() AS "now!", greatest(
    max(seconds) FILTER (WHERE was_watched), min(seconds) FILTER (WHERE seconds <= 3600)
) AS seconds_to_fail
FROM unnest(enum_range(NULL::message_state)) AS wanted (state), LATERAL (
    SELECT id FROM messages WHERE queue_id = $1 AND state BETWEEN wanted.state AND wanted.state
    ORDER BY state DESC, id DESC LIMIT 100
) m, LATERAL (
    SELECT was_watched, date_part('epoch', arrived_at - coalesce(
        failing_since, CASE WHEN source_arn IS NOT NULL THEN sent_at END
    )) AS seconds
    FROM arrivals WHERE message_id = m.id ORDER BY id DESC LIMIT 3
) a
