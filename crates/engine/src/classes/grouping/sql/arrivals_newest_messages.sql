SELECT m.id FROM unnest(enum_range(NULL::message_state)) AS wanted (state), LATERAL (
    SELECT id FROM messages WHERE queue_id = $1 AND state >= wanted.state AND (state, id) < (wanted.state, $2::bigint)
    ORDER BY state DESC, id DESC LIMIT $3
) m ORDER BY m.id DESC LIMIT $3
