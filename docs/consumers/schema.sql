CREATE TABLE invoices (
    order_id text NOT NULL,
    tax_cents integer NOT NULL
);

CREATE TABLE leases (
    order_id text PRIMARY KEY,
    holder text NOT NULL,
    expires_at timestamptz NOT NULL,
    done boolean NOT NULL DEFAULT false
);

-- Answers 'taken', 'busy' or 'done'. A lease expires, so a holder that died blocks nobody for long.
CREATE FUNCTION take_lease(order_id text, holder text) RETURNS text LANGUAGE sql AS $$
    INSERT INTO leases VALUES ($1, $2, now() + interval '60 seconds')
    ON CONFLICT (order_id) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
    WHERE NOT leases.done AND leases.expires_at <= now();

    SELECT CASE WHEN done THEN 'done' WHEN holder = $2 THEN 'taken' ELSE 'busy' END
    FROM leases WHERE order_id = $1;
$$;

-- One statement checks the holder, marks the order done and writes. A replaced holder gets false.
CREATE FUNCTION write_invoice(order_id text, holder text, tax_cents integer) RETURNS boolean LANGUAGE sql AS $$
    WITH held AS (
        UPDATE leases SET done = true WHERE order_id = $1 AND holder = $2 AND NOT done RETURNING order_id
    ), written AS (
        INSERT INTO invoices SELECT order_id, $3 FROM held
    )
    SELECT EXISTS (SELECT FROM held);
$$;

CREATE FUNCTION release_lease(order_id text, holder text) RETURNS void LANGUAGE sql AS $$
    UPDATE leases SET expires_at = now() WHERE order_id = $1 AND holder = $2;
$$;
