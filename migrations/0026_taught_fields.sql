-- The Protobuf types that configs have named. A row never changes, so a process parses each once.
CREATE TABLE protobuf_types (
    digest bytea PRIMARY KEY,
    message text NOT NULL,
    descriptor_set bytea NOT NULL
);

-- Like `business_keys` and `masked`, these are only what the config says.
ALTER TABLE queues
    ADD errors text[] NOT NULL DEFAULT '{}',
    ADD kinds text[] NOT NULL DEFAULT '{}',
    ADD protobuf bytea REFERENCES protobuf_types;

CREATE TYPE field_role AS ENUM ('business_key', 'mask', 'error', 'kind');

-- What admins have added to the config's pointers. A change needs the queue's lock, and raises its `edition`.
CREATE TABLE taught_fields (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queue_id integer NOT NULL REFERENCES queues,
    role field_role NOT NULL,
    -- It is made of a message's field names.
    pointer sealed_text NOT NULL,
    author_id bigint NOT NULL REFERENCES accounts,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON taught_fields (queue_id, id);

CREATE FUNCTION has_masks(queue integer) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM queues WHERE id = queue AND masked <> '{}')
    OR EXISTS (SELECT FROM taught_fields WHERE queue_id = queue AND role = 'mask');

-- A list's key may be a taught one, so a new list names it only in its sealed report.
ALTER TABLE key_lists ALTER pointer DROP NOT NULL;
