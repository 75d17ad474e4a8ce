-- EXPLAIN ANALYZE shows the engine's own figures, under core's names.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/executor_setup.psql

-- Each method, with the space that the history reports.
CREATE FUNCTION explained(query text, memory text, OUT method text,
                          OUT space text, OUT agrees bool)
LANGUAGE plpgsql SET work_mem = '4MB' AS $$
DECLARE
  sort jsonb;
BEGIN
  PERFORM set_config('work_mem', memory, true);
  SELECT * INTO sort FROM explained_sorts(query);
  method := sort->>'Sort Method';
  space := sort->>'Sort Space Type';
  SELECT (sort->'Sort Space Used')::bigint =
         (CASE space WHEN 'Disk' THEN temp_bytes ELSE peak_memory END + 1023)
         / 1024
  INTO agrees FROM pg_runsort_history WHERE id = last_line();
END $$;
SELECT * FROM explained('SELECT * FROM t ORDER BY s', '16MB');
SELECT * FROM explained('SELECT * FROM t ORDER BY s LIMIT 3', '16MB');
SELECT * FROM explained('SELECT * FROM t ORDER BY s', '64kB');
SELECT * FROM explained('SELECT * FROM t ORDER BY s LIMIT 9000', '64kB');
SET enable_material = off;
SELECT * FROM explained($$
  SELECT * FROM generate_series(1, 2) n
  LEFT JOIN (SELECT * FROM t ORDER BY s) x ON k > n$$, '64kB');

SELECT format, method_lines('SELECT * FROM t ORDER BY s', format)
FROM unnest('{text,json,xml,yaml}'::text[]) format;

-- A sort that never ran has no figures.
SELECT method_lines('SELECT * FROM t ORDER BY s LIMIT 0');

-- Only the latest sort is shown, whoever did it.
SELECT engines, method_lines(format($$
  SELECT * FROM (SELECT *, set_config('pg_runsort.enabled', engine::text, true)
                 FROM unnest(%L::bool[], '{NULL,1}'::int[]) u (engine, n)) o,
  LATERAL (SELECT * FROM t ORDER BY s LIMIT n) x$$, engines))
FROM unnest(ARRAY['{t,t}', '{f,t}', '{t,f}']) engines;

-- Without ANALYZE nothing runs, and nothing changes.
SELECT last_line() AS before \gset
EXPLAIN (COSTS OFF) SELECT * FROM t ORDER BY g DESC, s NULLS FIRST;
SELECT last_line() = :before AS no_line;

:teardown;
