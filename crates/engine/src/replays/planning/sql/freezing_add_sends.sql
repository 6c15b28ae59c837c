-- Adds a stage's sends, each with the digest and size of exactly what will go. Needs the queue's
-- lock. A copy that has gone since the draft is not marked as known, so its message is not sent.
--
-- $1 replay; $2 stage; $3 messages; $4 their destinations; $5 their edits;
-- $6 whether each of the plan's destinations is FIFO; $7 whether they go verbatim; $8 queue;
-- $9 whether the plan includes messages whose copies have vanished.
INSERT INTO sends (
    replay_id, stage, message_id, destination, edit_id, group_digest, content_digest, size, vanished
)
SELECT
    $1, $2, message, destination, edit,
    CASE WHEN ($6::bool[])[destination + 1] THEN group_digest END,
    coalesce(e.content_digest, CASE WHEN $7 THEN verbatim_digest ELSE original_digest END),
    coalesce(e.size, CASE WHEN $7 THEN verbatim_size ELSE original_size END),
    EXISTS (SELECT FROM copies WHERE queue_id = $8)
    AND ($9 OR (SELECT mode <> 'copy' FROM queues WHERE id = $8))
    AND has_vanished(message)
FROM unnest($3::bigint[], $4::int[], $5::bigint[]) AS chosen (message, destination, edit)
JOIN arrivals a ON a.id = message
LEFT JOIN edits e ON e.id = edit
