-- Collated strings, under those of the collations that this server has.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/key_setup.psql

\i :srcdir/sql/key_strings.psql
SELECT count(*) > 0 AS some_collation FROM collations;

CREATE TABLE t AS
SELECT row_number() OVER ()::int AS id, s AS v, s::char(70) AS padded, s::name AS short
FROM strings WHERE kind = 'awkward' OR id <= 300;

SELECT name, fault
FROM collations, unnest('{v,padded,short}'::text[]) key,
     faults(format('%I COLLATE %I', key, name)) fault;

DO $$
DECLARE
  name text;
BEGIN
  FOR name IN SELECT c.name FROM collations c LOOP
    CALL check_index(format('v COLLATE %I', name));
    CALL check_index(format('(id %% 3), short COLLATE %I DESC, padded COLLATE %1$I', name));
  END LOOP;
END $$;

-- Toasted strings, which part before and after the last byte that is guessed.
DROP TABLE t;
CREATE TABLE t AS
SELECT id, repeat('é', CASE WHEN id % 20 = 0 THEN 505 + id % 7 ELSE 0 END) || s ||
           repeat('z', CASE WHEN id % 20 = 0 THEN 3000 ELSE 0 END) AS v
FROM strings WHERE kind = 'awkward';
SELECT name, fault FROM collations, faults(format('v COLLATE %I', name)) fault;

-- Few guesses are wrong.
CREATE FUNCTION repaired(kind text, name text) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  PERFORM ids(format('SELECT id FROM strings WHERE kind = %L ORDER BY s COLLATE %I', kind, name));
  RETURN (latest()).repaired_rows;
END $$;
SELECT name, kind
FROM collations, (SELECT kind FROM strings WHERE id = 1 AND kind <> 'awkward') k
WHERE repaired(kind, name) > 30;

:teardown;
