-- A suggested merge that is not to be offered again. Its id is a keyed digest of its pattern.
CREATE TABLE dismissed_suggestions (
    queue_id integer NOT NULL REFERENCES queues,
    id text NOT NULL,
    PRIMARY KEY (queue_id, id)
);
