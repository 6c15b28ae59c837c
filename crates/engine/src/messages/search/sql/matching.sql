-- A page of the messages that a filter selects: one short scan for each state, merged. Needs a plan
-- made for these values.
--
-- The state is given as a range so that only an index that ends in (state, id) has the order. Given
-- `state =`, Postgres may read by id, through the whole table for a state that the class lacks.
--
-- $1 filter; $2 states; $3 newest first; $4 after this id; $5 rows.
SELECT m.id AS "id!", m.queue_id AS "queue_id!"
FROM
    unnest($2::message_state[]) AS wanted (state),
    LATERAL (
        SELECT id, queue_id
        FROM selected($1)
        WHERE CASE
                WHEN $3 THEN state >= wanted.state AND (state, id) < (wanted.state, $4::bigint)
                ELSE state <= wanted.state AND (state, id) > (wanted.state, $4)
            END
        ORDER BY
            CASE WHEN $3 THEN state END DESC, CASE WHEN $3 THEN id END DESC,
            CASE WHEN NOT $3 THEN state END, CASE WHEN NOT $3 THEN id END
        LIMIT $5
    ) m
ORDER BY CASE WHEN $3 THEN -m.id ELSE m.id END
LIMIT $5
