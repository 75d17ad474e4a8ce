-- An Agg node that sorts has its expressions compiled, and each only once.
SELECT pg_jit_available() AS has_jit \gset
\if :has_jit
SELECT no_plan();
SET pg_runsort.require = on;
SET jit_above_cost = 0;

CREATE FUNCTION compiled(query text, enabled bool) RETURNS int LANGUAGE plpgsql
SET pg_runsort.enabled = on AS $$
DECLARE output jsonb;
BEGIN
  PERFORM set_config('pg_runsort.enabled', enabled::text, true);
  EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO output;
  RETURN output -> 0 -> 'JIT' -> 'Functions';
END $$;

CREATE VIEW queries(query) AS VALUES
  ('SELECT count(DISTINCT k % 9), sum(id * 2) FROM t WHERE id < 5000'),
  ('SELECT mode() WITHIN GROUP (ORDER BY k % 9), max(k) FROM t WHERE id < 5000 HAVING min(id) > 0'),
  ('SELECT array_agg(id ORDER BY k), sum(k) FROM t WHERE id < 50 UNION ALL SELECT NULL, 0'),
  ('SELECT 1 + (SELECT count(DISTINCT k % 9) + sum(id) FROM t WHERE id < 5000)');
SELECT is(compiled(query, true), compiled(query, false), query) FROM queries;
SELECT is_as_stock(query, 'compiled: ' || query) FROM queries;

-- A cached plan keeps its flags.
PREPARE cached AS SELECT count(DISTINCT k % 9), sum(id * 2) FROM t WHERE id < 5000;
SELECT cmp_ok(compiled('EXECUTE cached', true), '>', 0, 'execution ' || n) FROM generate_series(1, 2) n;

SELECT finish();
\else
\echo 1..0 # SKIP this server has no JIT
\endif
