-- It selected every column of `classes`, and so kept any from changing its type.
CREATE OR REPLACE FUNCTION last_word_on(class bigint) RETURNS timestamptz LANGUAGE sql STABLE
RETURN (
    SELECT coalesce(max(greatest(
        c.assigned_at, c.status_at, c.merged_at,
        (SELECT max(held_at) FROM holds WHERE class_id = c.id),
        (SELECT max(created_at) FROM notes WHERE class_id = c.id)
    )), '-infinity')
    FROM lineage(class) l, LATERAL (SELECT id, assigned_at, status_at, merged_at FROM classes WHERE id = l.id LIMIT 1) c
);

-- `looks_like` stays clear, because it is one of Nixie's own phrases.
ALTER TABLE classes
    ALTER title TYPE sealed_text USING unsealed(title),
    ALTER ruling_reason TYPE sealed_text USING unsealed(ruling_reason),
    ALTER fixed_in TYPE sealed_text USING unsealed(fixed_in);

ALTER TYPE new_class ALTER ATTRIBUTE title TYPE bytea;

ALTER TABLE rules
    ALTER title TYPE sealed_text USING unsealed(title),
    ALTER conditions TYPE sealed_text USING unsealed(conditions::text);

ALTER TABLE notes ALTER text TYPE sealed_text USING unsealed(text);
ALTER TABLE earlier_notes ALTER text TYPE sealed_text USING unsealed(text);
ALTER TABLE holds ALTER reason TYPE sealed_text USING unsealed(reason);
ALTER TABLE tasks ALTER reason TYPE sealed_text USING unsealed(reason);
ALTER TABLE api_tokens ALTER label TYPE sealed_text USING unsealed(label);

-- A mail server's refusal can quote the mail.
ALTER TABLE accounts ALTER mail_problem TYPE sealed_text USING unsealed(mail_problem);
ALTER TABLE deliveries ALTER problem TYPE sealed_text USING unsealed(problem);
