-- Cursors: backward scans, rewinds, savepoints and holding.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/executor_setup.psql

-- All that a seeded series of moves returns.
CREATE FUNCTION wander(query text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
  moves text[] := ARRAY['NEXT', 'PRIOR', 'FIRST', 'LAST', 'RELATIVE 0',
    'FORWARD 7', 'BACKWARD 7', 'RELATIVE 3000', 'RELATIVE -3000',
    'ABSOLUTE 0', 'ABSOLUTE 5000', 'ABSOLUTE -2', 'ABSOLUTE 20000'];
  seen text[];
  fetched record;
BEGIN
  PERFORM setseed(0.5);
  EXECUTE 'DECLARE c SCROLL CURSOR FOR ' || query;
  FOR step IN 1..200 LOOP
    FOR fetched IN EXECUTE
      format('FETCH %s FROM c', moves[1 + floor(random() * cardinality(moves))])
    LOOP
      seen := seen || (step || fetched::text);
    END LOOP;
  END LOOP;
  EXECUTE 'CLOSE c';
  RETURN seen;
END $$;
CREATE FUNCTION stock_wander(query text) RETURNS text[] LANGUAGE sql
SET pg_runsort.enabled = off AS 'SELECT wander(query)';

CREATE VIEW wanderings AS
SELECT query, wander(query) IS NOT DISTINCT FROM stock_wander(query) AS same
FROM unnest(ARRAY['SELECT * FROM t ORDER BY s',
                  'SELECT k FROM t ORDER BY k DESC',
                  'SELECT * FROM t ORDER BY s LIMIT 10 OFFSET 3',
                  'SELECT * FROM t ORDER BY s LIMIT 6000',
                  'SELECT * FROM t WHERE k < 2 ORDER BY s',
                  'SELECT * FROM t WHERE k < 0 ORDER BY s']) query;
TABLE wanderings;
SET work_mem = '64kB';
TABLE wanderings;
SELECT count(*) AS nodes, max(loops) AS sorts, bool_or(temp_bytes > 0) AS spilled
FROM pg_runsort_history;

-- The temporary file outlives the savepoint in which the sort ran.
BEGIN;
DECLARE forward NO SCROLL CURSOR FOR SELECT k, s FROM t ORDER BY k;
DECLARE scrolling SCROLL CURSOR FOR SELECT k, s FROM t ORDER BY k;
SAVEPOINT before_sort;
FETCH forward;
FETCH scrolling;
ROLLBACK TO before_sort;
MOVE 9000 IN forward;
FETCH forward;
FETCH LAST FROM scrolling;
RELEASE before_sort;

-- Rows stay with the engine when it is switched off.
SET LOCAL pg_runsort.enabled = off;
FETCH forward;
FETCH FIRST FROM scrolling;
COMMIT;

-- A cursor that dies with its savepoint, or in an error, leaves no file.
BEGIN;
SAVEPOINT before_cursor;
DECLARE c CURSOR FOR SELECT k, s FROM t ORDER BY k;
FETCH c;
ROLLBACK TO before_cursor;
DECLARE c CURSOR FOR SELECT s, 1 / (k - 5000) FROM (TABLE t ORDER BY k) x;
MOVE ALL IN c;
ROLLBACK;
SELECT count(*) AS files FROM pg_ls_tmpdir()
WHERE name LIKE 'pgsql_tmp' || pg_backend_pid() || '.%';

-- A held cursor is rewound and copied at commit.
BEGIN;
DECLARE held SCROLL CURSOR WITH HOLD FOR SELECT k, s FROM t ORDER BY k;
FETCH 2 FROM held;
COMMIT;
FETCH held;
FETCH LAST FROM held;
CLOSE held;

:teardown;
