-- The view pg_runsort_history.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/executor_setup.psql

\d pg_runsort_history
SELECT proparallel FROM pg_proc WHERE oid = 'pg_runsort_history'::regproc;

CREATE VIEW brief AS SELECT kind, loops, rows, temp_bytes, left_to_core FROM latest;

SELECT k FROM t ORDER BY s OFFSET 10000;
TABLE brief;

-- One line for a node, however often it is rescanned.
SELECT last_line() AS before \gset
SELECT count(*) FROM generate_series(1, 1000) n,
LATERAL (SELECT * FROM unnest(ARRAY[n, 0, -n]) x ORDER BY x) y;
SELECT last_line() - :before AS lines, * FROM brief;

-- No line with the engine off, and no error either.
SELECT last_line() AS before \gset
SET pg_runsort.enabled = off;
SELECT k FROM t ORDER BY s OFFSET 10000;
RESET pg_runsort.enabled;
SELECT last_line() - :before AS lines;

-- An open cursor's line is there from its first row, and is updated in place.
BEGIN;
SET LOCAL work_mem = '256kB';
DECLARE c NO SCROLL CURSOR FOR SELECT * FROM t ORDER BY s;
SELECT last_line() - :before AS lines;
MOVE c;
SELECT id, bytes_read AS read_at_first FROM pg_runsort_history
WHERE id > :before \gset
SELECT k FROM t ORDER BY s OFFSET 10000;
MOVE ALL IN c;
CLOSE c;
SELECT loops, rows, bytes_read > :read_at_first AS read_more,
       duration > '0' AS timed, last_line() - id AS newer_lines
FROM pg_runsort_history WHERE id = :id;

-- The ring keeps 128 lines, and one that was pushed out stays out.
DECLARE c CURSOR FOR SELECT * FROM t ORDER BY s;
MOVE c;
DO $$ BEGIN
  FOR n IN 1..128 LOOP PERFORM FROM unnest(ARRAY[n, 0]) x ORDER BY x; END LOOP;
END $$;
COMMIT;
SELECT count(*), max(rows) AS most_rows,
       array_agg(id) = ARRAY(SELECT generate_series(last_line() - 127,
                                                    last_line())) AS in_order
FROM pg_runsort_history;

-- Anyone may read the view, and sees only what was sorted under that role.
CREATE ROLE regress_runsort_reader;
GRANT USAGE ON SCHEMA executor_test TO regress_runsort_reader;
CREATE FUNCTION guarded() RETURNS int LANGUAGE sql SECURITY DEFINER
AS 'SELECT k FROM t ORDER BY k LIMIT 1';
SET ROLE regress_runsort_reader;
SELECT guarded();
SELECT x FROM generate_series(1, 3) x ORDER BY -x;
SELECT rows FROM pg_runsort_history;
RESET ROLE;
SELECT count(*) FILTER (WHERE rows = 3) AS readers,
       count(*) FILTER (WHERE rows = 10000) AS definers
FROM pg_runsort_history;
DROP OWNED BY regress_runsort_reader;
DROP ROLE regress_runsort_reader;

:teardown;
