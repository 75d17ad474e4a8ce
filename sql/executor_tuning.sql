-- The figures that help with tuning.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/executor_setup.psql

CREATE TABLE big AS
SELECT hashint4(i) AS k, md5(i::text) COLLATE "C" AS s,
       repeat('x', i % 300) AS pad
FROM generate_series(1, 60000) i;
ANALYZE big;
SET enable_indexscan = off;

CREATE FUNCTION run_with(command text, bytes bigint) RETURNS pg_runsort_history
LANGUAGE plpgsql SET work_mem = '4MB' SET maintenance_work_mem = '4MB'
SET max_parallel_maintenance_workers = 0 AS $$
BEGIN
  PERFORM set_config('work_mem', bytes || 'B', true);
  PERFORM set_config('maintenance_work_mem', greatest(bytes, 1 << 20) || 'B', true);
  EXECUTE command;
  RETURN (SELECT h FROM pg_runsort_history h WHERE id = last_line());
END $$;

-- The advised memory is enough, and a third of it is not.
SELECT name, memory, before.merge_passes > 1 AS extra_pass,
       (run_with(command, before.no_spill_memory)).temp_bytes = 0 AS no_spill,
       (run_with(command, before.no_spill_memory / 3)).temp_bytes > 0 AS needed,
       CASE WHEN before.one_pass_memory IS NOT NULL THEN
         (run_with(command, before.one_pass_memory)).merge_passes = 1
       END AS one_pass
FROM (VALUES
  ('integers', 'SELECT k FROM big, generate_series(1, 4) ORDER BY k'),
  ('two keys', 'SELECT k, s FROM big ORDER BY k % 10, s'),
  ('wide rows', 'SELECT * FROM big ORDER BY s'),
  ('comparator', 'SELECT s FROM big ORDER BY to_jsonb(k)'),
  ('limit', 'SELECT * FROM big ORDER BY k LIMIT 40000'),
  ('index', 'CREATE INDEX ON big (s, k)')) AS commands (name, command),
unnest('{64kB,512kB}'::text[]) memory,
run_with(command, pg_size_bytes(memory)) before;

-- There is no advice for a sort that fitted.
SELECT no_spill_memory, one_pass_memory
FROM run_with('SELECT * FROM t ORDER BY s', 1 << 24);

-- On 18, EXPLAIN has the history's runs, passes and pool.
SELECT current_setting('server_version_num')::int >= 180000 AS has_hook \gset
CREATE FUNCTION runsort_lines(query text) RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
  line text;
BEGIN
  FOR line IN EXECUTE 'EXPLAIN (ANALYZE) ' || query LOOP
    IF line ~ 'Runsort' THEN RETURN NEXT trim(line); END IF;
  END LOOP;
END $$;

SET work_mem = '64kB';
\set query 'SELECT * FROM t ORDER BY s LIMIT 9000'
SELECT sort FROM explained_sorts(:'query') sort \gset
SELECT jsonb_build_object('Runsort Runs', runs,
                          'Runsort Merge Passes', merge_passes,
                          'Runsort Pool Fill', pool_fill::numeric(3, 2)) AS figures,
       format('runs=%s merge_passes=%s pool_fill=%s', runs, merge_passes,
              pool_fill::numeric(3, 2)) AS line
FROM pg_runsort_history WHERE id = last_line() \gset
SELECT (:'sort'::jsonb @> :'figures') = :'has_hook' AS in_json,
       ('Runsort: ' || :'line' IN
        (SELECT runsort_lines(:'query'))) = :'has_hook' AS in_text;

-- A lone worker reports the same, however often it is started.
SET max_parallel_workers_per_gather = 2;
SET max_parallel_workers = 1;
SET parallel_leader_participation = off;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET enable_material = off;
\set rescanned 'SELECT * FROM generate_series(1, 3) n LEFT JOIN (' :query ') x ON k % 10 > n'
SELECT coalesce(sort->'Runsort Workers'->0 @> :'figures', false) = :'has_hook' AS in_json,
       ('Runsort Worker 0: ' || :'line' IN
        (SELECT runsort_lines(:'rescanned'))) = :'has_hook' AS in_text,
       sort->'Actual Loops' AS loops
FROM explained_sorts(:'rescanned') sort;

:teardown;
