CREATE OR REPLACE FUNCTION selected(p message_filter) RETURNS SETOF messages LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM messages m
    WHERE is_within(queue_id, (p).scope)
      AND ((p).queue IS NULL OR queue_id = (p).queue)
      AND ((p).class IS NULL OR class_id = (p).class)
      AND ((p).state IS NULL OR state = (p).state)
      AND ((p).ids IS NULL OR id = ANY((p).ids))
      AND ((p).through IS NULL OR id <= (p).through)
      AND ((p).younger_seconds IS NULL OR sent_at > now() - make_interval(secs => (p).younger_seconds))
      AND ((p).older_seconds IS NULL OR sent_at < now() - make_interval(secs => (p).older_seconds))
      AND ((p).replay IS NULL OR id = ANY(ARRAY(SELECT message_id FROM sends WHERE replay_id = (p).replay)))
      AND ((p).key_list IS NULL OR is_listed(id, (p).key_list))
      AND ((p).words IS NULL OR (p).one_by_one OR id = ANY(ARRAY(
          SELECT message_id FROM arrivals WHERE terms @> (p).words
          UNION ALL SELECT message_id FROM sends WHERE sqs_message_id = (p).sent_as)))
      AND ((p).words IS NULL OR NOT (p).one_by_one
          OR (SELECT bool_or(terms @> (p).words) FROM arrivals WHERE message_id = m.id)
          OR id = ANY(ARRAY(SELECT message_id FROM sends WHERE sqs_message_id = (p).sent_as)))
      AND ((p).keys IS NULL OR id = ANY(ARRAY(
          SELECT message_id FROM arrivals WHERE terms && (p).keys
          UNION ALL SELECT message_id FROM arrivals WHERE sqs_message_id = ANY((p).sqs_ids)
          UNION ALL SELECT message_id FROM sends WHERE sqs_message_id = ANY((p).sqs_ids))))
      AND ((p).facet_terms IS NULL OR id = ANY(ARRAY(SELECT message_id FROM arrivals WHERE terms @> (p).facet_terms)))
      AND ((p).facets IS NULL AND (p).lacks IS NULL OR (
          SELECT facets @> coalesce((p).facets, '{}') AND ((p).lacks IS NULL OR NOT EXISTS (
              SELECT FROM unnest(facets) AS facet, unnest((p).lacks) AS field
              WHERE starts_with(split_part(facet, '=', 1) || '/', field || '/')
                 -- What is inside a masked field is unknown.
                 OR starts_with(field, facet || '/')))
          FROM arrivals WHERE id = CASE WHEN m.returns = 0 THEN m.id ELSE deciding_arrival(m.id) END));
END;
