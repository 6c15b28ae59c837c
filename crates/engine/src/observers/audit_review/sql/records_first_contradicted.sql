-- The first message in outcome list $1 whose send, in stage $3 of replay $2, is not what the list
-- says, nor anything that could have followed from that. A missing send counts.
SELECT min(o.message_id)
FROM stage_outcomes o
LEFT JOIN sends s ON (s.replay_id, s.message_id, s.stage) = ($2, o.message_id, $3)
WHERE list = $1
    AND (
        s.content_digest = o.content_digest
        AND CASE o.state
            WHEN 'sent'
                THEN s.state IN ('sent', 'returned')
                    AND s.sqs_message_id IS NOT DISTINCT FROM o.sqs_message_id
            WHEN 'returned'
                THEN s.state = 'returned' AND s.sqs_message_id IS NOT DISTINCT FROM o.sqs_message_id
            WHEN 'refused' THEN s.state IN ('refused', 'returned')
            WHEN 'released' THEN s.state = 'released'
            ELSE TRUE
        END
    ) IS NOT TRUE
