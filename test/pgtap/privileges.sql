-- A sort gives a user no value, right or resource that stock would not.
SELECT plan(9);
SET pg_runsort.require = on;
BEGIN;
CREATE ROLE regress_owner;
CREATE ROLE regress_reader;
GRANT SELECT ON t, latest TO PUBLIC;
GRANT CREATE ON SCHEMA public TO regress_owner;

CREATE FUNCTION detail_of(command text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE detail text;
BEGIN
  EXECUTE command;
  RETURN NULL;
EXCEPTION WHEN unique_violation THEN
  GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
  RETURN detail;
END $$;

SET ROLE regress_owner;
CREATE TABLE notes WITH (parallel_workers = 2) AS SELECT id, k % 50 AS secret FROM t WHERE id <= 5000;
GRANT SELECT (id) ON notes TO regress_reader;
CREATE POLICY even ON notes USING (id % 2 = 0);
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
CREATE FUNCTION as_owner(id int) RETURNS int IMMUTABLE PARALLEL SAFE LANGUAGE plpgsql AS $$
BEGIN
  ASSERT current_user = 'regress_owner';
  RETURN id;
END $$;

\set duplicate 'CREATE UNIQUE INDEX ON notes (secret)'
SELECT matches(detail_of(:'duplicate'), '^Key \(secret\)=', 'the owner sees a duplicate key');
ALTER TABLE notes FORCE ROW LEVEL SECURITY;
SELECT is(detail_of(:'duplicate'), 'Duplicate keys exist.', 'unless row security applies');

RESET ROLE;
SELECT lives_ok('CREATE INDEX ON notes (as_owner(id))', 'index expressions run as the owner');
SELECT is(rows, 5000::int8, 'on the engine, and for every row') FROM latest;

SET temp_file_limit = '1MB';
SET ROLE regress_reader;
SELECT is(rows, 2500::int8, 'the history counts only the rows that a policy shows')
FROM sorted('SELECT id FROM notes ORDER BY id', '1MB');
SELECT throws_ok('SELECT id FROM notes ORDER BY secret', '42501', NULL, 'a hidden column is no key');
SELECT throws_ok('SET pg_runsort.log_min_duration = 0', '42501', NULL, 'the log is the superuser''s');
SELECT throws_ok(format($$SELECT sorted('SELECT * FROM t ORDER BY k', '64kB', %L, %1$L)$$, size),
                 '53400', NULL, 'temp_file_limit holds with sizes of ' || size)
FROM unnest('{1kB,1TB}'::text[]) size;

SELECT finish();
ROLLBACK;
