-- The failures that name these messages, and no other that is still stored.
SELECT id
FROM failures f
WHERE id_digest = ANY(
        ARRAY(
            SELECT unnest(aliases || id_digest)
            FROM arrivals
            WHERE message_id = ANY($1)
            UNION ALL
            SELECT id_digest
            FROM sends
            WHERE message_id = ANY($1)
        )
    )
    AND NOT EXISTS (
        SELECT FROM messages_named_by(f) AS named
        JOIN messages ON id = named
        WHERE removed IS NULL AND named <> ALL($1)
    )
ORDER BY id
