SELECT count(*) AS "count!" FROM key_lists l JOIN messages m USING (queue_id) JOIN arrivals a ON a.id = m.id
WHERE l.id = $1 AND m.state = 'parked' AND CASE
    WHEN can_be_checked(a.business_keys, a.hidden_keys, l) THEN false
    ELSE listed_as(a.business_keys, a.hidden_keys, l.id, l.pointer) IS NULL
END
