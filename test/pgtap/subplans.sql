-- The SubPlans in a sorted aggregate's arguments are set up once.
SELECT no_plan();
SET pg_runsort.require = on;
SET jit = off;

CREATE TABLE one AS SELECT 1 AS x;
ANALYZE one;

-- A walk of the states that doubled at each level would never end.
WITH RECURSIVE nest(depth, query) AS (
  SELECT 40, 't40.x * 1'
  UNION ALL
  SELECT depth - 1, format('(SELECT sum(DISTINCT %s) FILTER (WHERE t%s.x + %s > 0)::int FROM one t%2$s)',
                           query, depth, CASE depth WHEN 1 THEN '0' ELSE format('t%s.x', depth - 1) END)
  FROM nest WHERE depth > 0)
SELECT query FROM nest WHERE depth = 0 \gset
SELECT :query AS result \gset
SELECT is(:result, 1, 'forty levels');
SELECT is(count(*), 40::int8, 'each on the engine') FROM pg_runsort_history WHERE kind = 'aggregate';

-- A worker's figures are added up once for each time that the walk meets a node.
SELECT count(set_config(name, 'on', false)) FROM pg_settings
WHERE name IN ('debug_parallel_query', 'force_parallel_mode') \gset
SELECT is(jsonb_path_query_array(explain_json(query), loops), '[1]', 'loops in a worker: ' || aggregate)
FROM (VALUES ('count(DISTINCT k)'), ('array_agg(k ORDER BY -id)'), ('mode() WITHIN GROUP (ORDER BY k)')) a(aggregate),
     format('SELECT %s FILTER (WHERE id IN (TABLE one)), count(DISTINCT id), sum(DISTINCT id + 1)
             FROM t WHERE id < 1000', aggregate) query,
     CAST('strict $.** ? (@."Relation Name" == "one")."Actual Loops"' AS jsonpath) loops;

SELECT finish();
