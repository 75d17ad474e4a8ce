-- Incremental Sort: groups of every size, bounds, rescans and laziness.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/executor_setup.psql
SET enable_sort = off;
SET jit = off;

-- Groups on either side of the sizes at which a batch ends or is cut short.
CREATE TABLE groups AS
SELECT size, nullif(size, 6000)::numeric(9, 1) AS n, k, s
FROM unnest('{1,2,3,22,31,32,33,34,63,64,65,66,67,500,4000,6000}'::int[]) size,
     LATERAL (SELECT * FROM t LIMIT size) t;
CREATE INDEX ON groups (size);
CREATE INDEX ON groups (n DESC);
CREATE INDEX ON t (g, (k / 100));
ANALYZE groups, t;

SELECT * FROM versus_stock('SELECT * FROM groups ORDER BY size, s');
SELECT kind, rows FROM latest;

-- A prefix that is passed by reference, and NULL; and one of two columns.
SELECT * FROM versus_stock('SELECT * FROM groups ORDER BY n DESC, k DESC');
SELECT * FROM versus_stock('SELECT * FROM t ORDER BY g, k / 100, s');
SELECT * FROM versus_stock(
  'SELECT * FROM groups WHERE size < 0 ORDER BY size, s', '{64kB}');

SELECT count(*), bool_and(same) AS same, min(nodes) AS nodes
FROM unnest('{1,2,5,28,31,32,33,59,60,64,65,66,200,483,484,983,984,5000,20000}'
            ::int[]) bound,
     versus_stock('SELECT * FROM groups ORDER BY size, s LIMIT ' || bound);

-- Rescans, with a new input and bound, and in the middle of a spilled group.
SELECT * FROM versus_stock($$
  SELECT * FROM unnest('{4000,1,7000,64,500}'::int[]) least_size,
    LATERAL (SELECT * FROM groups WHERE size >= least_size
             ORDER BY size, s LIMIT least_size / 2 + 1) q$$);

-- The child is asked for no more rows than stock asks for, with a bound or not.
CREATE FUNCTION plan_of(query text) RETURNS jsonb
RETURN jsonb_path_query_first(explain_json(query), 'strict $.**?(@."Node Type" == "Incremental Sort")');
CREATE FUNCTION stock_plan_of(query text) RETURNS jsonb LANGUAGE sql
SET pg_runsort.enabled = off AS 'SELECT plan_of(query)';

SELECT wanted, filtered,
       (plan_of(query) #> '{Plans,0,Actual Rows}')::numeric::int AS engine,
       (stock_plan_of(query) #> '{Plans,0,Actual Rows}')::numeric::int AS stock
FROM unnest('{1,40,500}'::int[]) wanted, unnest('{f,t}'::bool[]) filtered,
     format('SELECT * FROM (SELECT * FROM groups ORDER BY size, s %s) q %s LIMIT %s',
            CASE WHEN filtered THEN 'OFFSET 0' END,
            CASE WHEN filtered THEN 'WHERE k >= 0' END, wanted) query;

-- EXPLAIN ANALYZE has the figures of both kinds of sort.
SET work_mem = '64kB';
SELECT bound, kind, plan -> kind -> 'Group Count' AS groups,
       plan -> kind -> 'Sort Methods Used' AS methods,
       plan -> kind ? 'Sort Space Disk' AS disk
FROM unnest('{ALL,490}'::text[]) bound,
     plan_of('SELECT * FROM groups ORDER BY size, s LIMIT ' || bound) plan,
     unnest('{Full-sort Groups,Pre-sorted Groups}'::text[]) kind;

-- An open cursor has its line, and its file goes when it is closed early.
BEGIN;
DECLARE c NO SCROLL CURSOR FOR SELECT k FROM groups ORDER BY size, s;
MOVE 2000 c;
SELECT kind FROM latest;
SELECT count(*) > 0 AS has_file FROM pg_ls_tmpdir();
CLOSE c;
SELECT count(*) AS files FROM pg_ls_tmpdir();
COMMIT;

-- Each rescan goes to the engine or to core afresh.
CREATE FUNCTION switched(enabled bool) RETURNS int LANGUAGE sql
AS $$SELECT 500 + 0 * length(set_config('pg_runsort.enabled', enabled::text, false))$$;
SELECT enabled, q.*
FROM (SELECT enabled, switched(enabled) AS wanted
      FROM unnest('{t,f,t}'::bool[]) enabled OFFSET 0) e,
     LATERAL (SELECT k FROM groups WHERE size >= wanted
              ORDER BY size, s LIMIT 1) q;
SELECT kind, rows FROM latest;

-- Workers report their figures.
SET max_parallel_workers_per_gather = 2;
SET min_parallel_index_scan_size = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET parallel_leader_participation = off;
SELECT same FROM versus_stock('SELECT * FROM groups ORDER BY size, s');
SELECT jsonb_path_exists(plan_of('SELECT * FROM groups ORDER BY size, s'),
                         '$.Workers[*]."Pre-sorted Groups"') AS in_workers;

:teardown;
