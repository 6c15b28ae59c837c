SELECT m.id AS "id!", m.queue_id AS "queue_id!" FROM unnest($2::message_state[]) AS wanted (state), LATERAL (
    SELECT id, queue_id FROM selected($1)
    WHERE CASE WHEN $3 THEN state >= wanted.state AND (state, id) < (wanted.state, $4::bigint)
        ELSE state <= wanted.state AND (state, id) > (wanted.state, $4) END
    ORDER BY CASE WHEN $3 THEN state END DESC, CASE WHEN $3 THEN id END DESC,
        CASE WHEN NOT $3 THEN state END, CASE WHEN NOT $3 THEN id END LIMIT $5
) m ORDER BY CASE WHEN $3 THEN -m.id ELSE m.id END LIMIT $5
