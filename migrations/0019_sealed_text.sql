-- Text that a message, an error, a log or a person said. Its first byte is its format's version, and the next two name
-- its key. Key rotation finds every column of this type by itself.
CREATE DOMAIN sealed_text AS bytea CHECK (get_byte(VALUE, 0) <= 1);

CREATE FUNCTION key_of(sealed bytea) RETURNS smallint LANGUAGE sql IMMUTABLE
RETURN get_byte(sealed, 1) << 8 | get_byte(sealed, 2);

-- Version 0 is under no key, which Postgres does not have. The upgrade seals it before Nixie serves anything.
CREATE FUNCTION unsealed(said text) RETURNS bytea LANGUAGE sql STABLE STRICT
RETURN '\x000000'::bytea || convert_to(said, 'UTF8');
