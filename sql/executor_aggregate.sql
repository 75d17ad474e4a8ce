-- Aggregates with DISTINCT or ORDER BY.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/executor_setup.psql

-- From version 16, the planner would give one ordering to a Sort node.
SELECT count(set_config(name, 'off', false)) <= 1 AS not_presorted
FROM pg_settings WHERE name = 'enable_presorted_aggregate';

SELECT * FROM versus_stock($$
  SELECT count(DISTINCT k / 3), sum(DISTINCT g), avg(DISTINCT k::numeric),
         array_agg(k ORDER BY s DESC), string_agg(s, g::text ORDER BY k),
         json_agg(t ORDER BY g, s), jsonb_object_agg('key', s ORDER BY k)
  FROM t$$);
SELECT kind, rows FROM pg_runsort_history WHERE id = last_line();

-- One line for the node, however many groups.  Some have no rows to sort.
SELECT * FROM versus_stock($$
  SELECT g, count(*), count(DISTINCT k % 7) FILTER (WHERE g > 9),
         array_agg(DISTINCT nullif(k % 3, 1) ORDER BY nullif(k % 3, 1) DESC)
  FROM t GROUP BY g$$, '{16MB}');
SELECT count(DISTINCT k), sum(DISTINCT k), array_agg(k ORDER BY s)
FROM t WHERE k < 0;

-- DISTINCT on several columns, where NULLs equal each other.
SELECT json_object_agg(DISTINCT a, b), regr_count(DISTINCT a, b)
FROM (VALUES (1, NULL), (2, 5), (1, NULL), (1, 5), (2, 5)) v (a, b);

-- Of equal values, the first is kept.
SELECT array_agg(DISTINCT n) AS numerics, array_agg(DISTINCT f) AS floats
FROM (VALUES (1.00, '-0'::float8), (1.0, 0), (0.5, 'NaN'), (1, '-NaN')) v (n, f);

-- The collation is the argument's, and the operator need not be the default.
SELECT * FROM versus_stock($$
  SELECT string_agg(x, '' ORDER BY x COLLATE "default"),
         string_agg(x, '' ORDER BY x USING ~>~)
  FROM (SELECT translate(s, 'abc', 'B_a') FROM t) q (x)$$, '{64kB}');

-- Strict transition functions: the first input starts a state that has no
-- initial value, NULL inputs are skipped, and a NULL state stays.
CREATE FUNCTION append_until_stop(state text, item text) RETURNS text STRICT
LANGUAGE sql RETURN CASE WHEN item <> 'stop' THEN state || item END;
CREATE AGGREGATE chain(text) (sfunc = append_until_stop, stype = text);
CREATE AGGREGATE chain_length(text)
  (sfunc = append_until_stop, stype = text, finalfunc = length);
CREATE AGGREGATE marked_chain(text)
  (sfunc = append_until_stop, stype = text, initcond = '>');
SELECT g, chain(x ORDER BY y), chain_length(x ORDER BY y),
       marked_chain(DISTINCT x)
FROM (VALUES (1, 'a', 3), (1, NULL, 1), (1, 'b', 2), (1, 'c', NULL),
             (2, 'a', 1), (2, 'stop', 2), (2, 'z', 3), (3, NULL, 1)) v (g, x, y)
GROUP BY g ORDER BY g;

-- A state that is an expanded object.
CREATE AGGREGATE gather(anycompatible)
  (sfunc = array_append, stype = anycompatiblearray, initcond = '{}');
SELECT * FROM versus_stock('SELECT gather(s ORDER BY k) FROM t');

-- Aggregates that share a state share its sort.
SELECT * FROM versus_stock($$
  SELECT sum(DISTINCT k::numeric), avg(DISTINCT k::numeric) FROM t$$);

-- Each grouping set has a sort of its own.
SELECT * FROM versus_stock($$
  SELECT g % 2, g % 10, count(DISTINCT s), array_agg(k ORDER BY s)
  FROM t GROUP BY ROLLUP (1, 2)$$);

-- The input's second ordering is core's, though the aggregate's sorts are ours.
\set cube 'SELECT g % 2, k % 3, count(DISTINCT s) FROM t GROUP BY CUBE (1, 2)'
:cube;
SET pg_runsort.require = off;
SELECT * FROM versus_stock(:'cube');
SET pg_runsort.require = on;

-- Rescans, and subqueries in the arguments.
SELECT * FROM versus_stock($$
  SELECT i, (SELECT count(DISTINCT k % i) FROM t WHERE g < i),
         (SELECT array_agg((SELECT k + i) ORDER BY k IN (SELECT g + i FROM generate_series(0, 49) g), s)
          FROM t)
  FROM unnest('{40,0,7}'::int[]) i$$);

-- A rescan in the middle of a rollup drops the rows of its open sets.
SELECT * FROM versus_stock($$
  SELECT * FROM generate_series(1, 3) i,
    LATERAL (SELECT g, count(DISTINCT s || i) FROM t
             GROUP BY ROLLUP (g) LIMIT 30) q$$);

-- With JIT, if the server has it, and in a parallel worker.
\set query 'SELECT g, sum(k), count(DISTINCT s), mode() WITHIN GROUP (ORDER BY k) FROM t GROUP BY g'
SET jit = on;
SET jit_above_cost = 0;
SELECT * FROM versus_stock(:'query', '{64kB}');
RESET jit_above_cost;

BEGIN;
SET LOCAL max_parallel_workers_per_gather = 2;
SELECT count(set_config(name, 'on', true)) FROM pg_settings
WHERE name IN ('force_parallel_mode', 'debug_parallel_query');
SELECT count(DISTINCT s), sum(DISTINCT g) FROM t;
COMMIT;

-- A cached plan, and a view, outlive the setting and the extension.
SET plan_cache_mode = force_generic_plan;
CREATE VIEW summary AS
SELECT count(DISTINCT g), percentile_disc(0.5) WITHIN GROUP (ORDER BY k) FROM t;
PREPARE summarize AS TABLE summary;
EXECUTE summarize;
SELECT last_line() AS before \gset
SET pg_runsort.enabled = off;
EXECUTE summarize;
SELECT last_line() = :before AS in_core;
RESET pg_runsort.enabled;
DROP EXTENSION pg_runsort CASCADE;
EXECUTE summarize;

:teardown;
