-- Temporary files are placed, limited, counted and removed as stock's are.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/engine_setup.psql
SET work_mem = '64kB';

CREATE TEMP TABLE t AS SELECT g AS id, hashint4(g) AS k FROM generate_series(1, 50000) g;

CREATE FUNCTION pg_temp.has_files(space name DEFAULT 'pg_default') RETURNS bool
RETURN EXISTS (SELECT FROM pg_tablespace, pg_ls_tmpdir(oid)
               WHERE spcname = space AND name LIKE 'pgsql\_tmp' || pg_backend_pid() || '.%');

-- A file lasts as long as its sort.
BEGIN;
DECLARE c NO SCROLL CURSOR FOR SELECT * FROM t ORDER BY k;
MOVE 1 c;
SELECT rows, pg_temp.has_files() FROM latest;
CLOSE c;
SELECT pg_temp.has_files();
COMMIT;

-- A cancel as rows go in, and as they come out.
CREATE FUNCTION pg_temp.cancel() RETURNS bool LANGUAGE plpgsql AS $$
BEGIN
  RAISE NOTICE 'has files: %', pg_temp.has_files();
  RETURN pg_cancel_backend(pg_backend_pid());
END $$;
\set VERBOSITY terse
SELECT * FROM t WHERE id <> 40000 OR pg_temp.cancel() ORDER BY k OFFSET 50000;
SELECT pg_temp.has_files();
SELECT count(*) FROM (SELECT * FROM t ORDER BY k OFFSET 0) s WHERE id <> 7 OR pg_temp.cancel();
SELECT pg_temp.has_files();

-- temp_file_limit, also when a savepoint catches the error.
\set VERBOSITY sqlstate
SET temp_file_limit = '100kB';
SELECT * FROM t ORDER BY k OFFSET 50000;
SELECT pg_temp.has_files();
BEGIN;
SAVEPOINT s;
SELECT * FROM t ORDER BY k OFFSET 50000;
ROLLBACK TO s;
SELECT pg_temp.has_files();
-- The failed sorts no longer count against the limit.
SELECT * FROM t WHERE id <= 6000 ORDER BY k OFFSET 6000;
SELECT rows, temp_bytes > 0 AS spilled FROM latest;
COMMIT;
RESET temp_file_limit;
\set VERBOSITY default

-- temp_tablespaces.
SET allow_in_place_tablespaces = on;
CREATE TABLESPACE regress_runsort LOCATION '';
BEGIN;
SET LOCAL temp_tablespaces = regress_runsort;
DECLARE c SCROLL CURSOR FOR SELECT * FROM t ORDER BY k;
MOVE 1 c;
SELECT rows, pg_temp.has_files('regress_runsort') AS chosen, pg_temp.has_files() AS "default"
FROM latest;
COMMIT;
DROP TABLESPACE regress_runsort;

-- EXPLAIN shows the history's figures, in blocks and kilobytes.
SELECT explain_json('SELECT * FROM t ORDER BY k', 'ANALYZE, BUFFERS') AS plan \gset
SELECT plan ->> 'Sort Space Type' AS space,
       abs((plan -> 'Sort Space Used')::int8 - temp_bytes / 1024) <= 1 AS space_agrees,
       (plan -> 'Temp Written Blocks')::numeric * block / bytes_written BETWEEN 0.9 AND 1.1 AS writes_agree,
       (plan -> 'Temp Read Blocks')::numeric * block / bytes_read BETWEEN 0.9 AND 1.1 AS reads_agree
FROM latest, (SELECT :'plan'::jsonb AS plan, current_setting('block_size')::int AS block) p;

SET client_min_messages = warning;
:teardown;
