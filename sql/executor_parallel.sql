-- Sorts in parallel workers and in their leader.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/executor_setup.psql

SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET enable_material = off;

EXPLAIN (COSTS OFF) SELECT * FROM t ORDER BY s;

-- The history has the leader's share of the rows, however small.
SELECT work_mem, same, returned, nodes
FROM versus_stock('SELECT * FROM t ORDER BY s');
SELECT work_mem, same, returned, nodes
FROM versus_stock('SELECT * FROM t ORDER BY s LIMIT 7');

-- A rescanned Gather Merge starts new workers, and the leader sorts again.
\set rescanned 'SELECT * FROM generate_series(1, 3) n LEFT JOIN (SELECT * FROM t ORDER BY s LIMIT 900) x ON k % 10 > n'
EXPLAIN (COSTS OFF) :rescanned;
SELECT work_mem, same, returned, sorts FROM versus_stock(:'rescanned');

-- Every process marks and restores its own copy of the inner side.
SET enable_hashjoin = off;
SET enable_nestloop = off;
SELECT work_mem, same FROM versus_stock($$
  SELECT count(*), sum(a.k - 2 * b.g) FROM t a JOIN t b ON a.k / 4 = b.k / 4$$);
RESET enable_nestloop;

-- One worker does it all, and reports its figures.  The engine keeps ties in
-- order and core's quicksort does not, which shows who sorted.
BEGIN;
SET LOCAL min_parallel_table_scan_size = '1GB';
SELECT set_config(name, 'on', true) FROM pg_settings
WHERE name IN ('debug_parallel_query', 'force_parallel_mode');
SELECT method_lines('SELECT * FROM t ORDER BY s');
SELECT method_lines('SELECT * FROM t ORDER BY s LIMIT 3');
SET work_mem = '64kB';
SELECT method_lines('SELECT * FROM t ORDER BY s');
RESET work_mem;
SELECT last_line() AS before \gset
SELECT rows_of('SELECT k FROM t ORDER BY g') =
       stock_rows_of('SELECT k FROM t ORDER BY g, ctid') AS stable,
       last_line() = :before AS leader_idle;
COMMIT;

-- A leader without workers does it all.  Only 18 lets us tell EXPLAIN so.
SET max_parallel_workers = 0;
SELECT * FROM versus_stock(:'rescanned', '{16MB}');
SELECT (sort->>'Sort Method' IS NOT DISTINCT FROM 'quicksort') =
       (current_setting('server_version_num')::int >= 180000) AS as_documented
FROM explained_sorts('SELECT * FROM t ORDER BY s') sort;

:teardown;
