-- A wrong guess costs time and nothing else.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/key_setup.psql

\i :srcdir/sql/key_strings.psql
CREATE TABLE t AS
SELECT row_number() OVER ()::int AS id, s AS v, ARRAY[pick(id, 2000)::int] AS list
FROM strings WHERE kind IN ('awkward', 'url');

-- Arrays are guessed on any server.  Of the collations, one of each sort will do.
CREATE TABLE keys AS
SELECT 'list' AS key UNION ALL
SELECT format('v COLLATE %I', name) FROM collations WHERE name IN ('libc_en', 'icu_caseless');

CREATE FUNCTION corrupted_faults(key text, share float8) RETURNS SETOF text
LANGUAGE plpgsql SET pg_runsort.debug_corrupt_guesses = 0 AS $$
BEGIN
  PERFORM set_config('pg_runsort.debug_corrupt_guesses', share::text, true);
  RETURN QUERY SELECT * FROM faults(key);
  CALL check_index(key);
  IF (latest()).repaired_rows = 0 THEN
    RETURN NEXT 'nothing was corrupted';
  END IF;
END $$;

SELECT key, share, fault
FROM keys, unnest('{0.005,0.05,0.3,1}'::float8[]) share, corrupted_faults(key, share) fault;

-- An index build that spills.
INSERT INTO t SELECT id, v || i, list FROM t, generate_series(1, 5) i;
SET maintenance_work_mem = '1MB';
SET pg_runsort.debug_corrupt_guesses = 0.02;
DO $$
DECLARE
  key text;
BEGIN
  FOR key IN SELECT k.key FROM keys k LOOP
    CALL check_index(key);
    ASSERT (latest()).temp_bytes > 0 AND (latest()).repaired_rows > 0;
  END LOOP;
END $$;

-- A key that has failed is not guessed in every run, and again in the merge.
SET pg_runsort.debug_corrupt_guesses = 1;
SET work_mem = '256kB';
DO $$
DECLARE
  key text;
BEGIN
  FOR key IN SELECT k.key FROM keys k LOOP
    PERFORM ids(format('SELECT id FROM t ORDER BY %s', key));
    ASSERT (latest()).runs > 4 AND (latest()).repaired_rows BETWEEN 1 AND (latest()).rows / 2;
  END LOOP;
END $$;

SET pg_runsort.debug_corrupt_guesses = 2;

:teardown;
