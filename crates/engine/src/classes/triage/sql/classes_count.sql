SELECT count(*) AS "count!" FROM (
    SELECT FROM classes c
    WHERE open + replayed + discarded > 0 AND ($2::int IS NULL OR queue_id = $2) AND is_within(queue_id, $4)
      AND is_in_tab(c, $1, $3)
    LIMIT $5
) found
