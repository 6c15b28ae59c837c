-- The letters of those arrivals ($1) that point to S3, without any object that was fetched.
SELECT id, message_id, key_id, sqs_message_id, letter_of(sealed) AS "letter!"
FROM arrivals
WHERE id = ANY($1) AND 'object-not-checked' = ANY(remarks)
ORDER BY id
