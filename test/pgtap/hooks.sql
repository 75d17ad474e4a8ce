-- What the hooks put in core's way stays out of the user's.
SELECT no_plan();
SET pg_runsort.require = on;

-- The shadowed setting.  Code inside a command sees the true limit, and may change it.
CREATE FUNCTION meddle() RETURNS event_trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('test.seen', current_setting('max_parallel_maintenance_workers'), false);
  EXECUTE current_setting('test.action');
END $$;
CREATE TABLE small AS SELECT * FROM t WHERE id <= 1000;
CREATE EVENT TRIGGER meddle ON ddl_command_end WHEN TAG IN ('CREATE INDEX') EXECUTE FUNCTION meddle();
CREATE VIEW worker_limit AS SELECT current_setting('max_parallel_maintenance_workers') AS value;
SET max_parallel_maintenance_workers = 0;

SET test.action = 'SET LOCAL max_parallel_maintenance_workers = 3';
BEGIN;
CREATE INDEX ON small (k);
SELECT is(kind, 'index', 'a build with no workers is ours') FROM latest;
SELECT is(current_setting('test.seen'), '0', 'the limit reads 0 inside it');
SELECT is(value, '3', 'SET LOCAL outlasts the command') FROM worker_limit;
COMMIT;
SELECT is(value, '0', 'but not the transaction') FROM worker_limit;
CREATE INDEX CONCURRENTLY ON small (k);
SELECT is(value, '0', 'nor the last transaction of a concurrent build') FROM worker_limit;

SET test.action = 'SET max_parallel_maintenance_workers = 3; SELECT 1 / 0';
SELECT throws_ok('CREATE INDEX ON small (k)', '22012');
SELECT is(value, '0', 'an error undoes a SET') FROM worker_limit;
SET test.action = 'SET max_parallel_maintenance_workers = 3';
CREATE INDEX ON small (k);
SELECT is(value, '3', 'which otherwise lasts') FROM worker_limit;
DROP EVENT TRIGGER meddle;

-- The private method table.  This index's cache entry lasts as long as the transaction.
CREATE FUNCTION rebuild(times int) RETURNS int8 LANGUAGE plpgsql AS $$
BEGIN
  FOR i IN 1..times LOOP
    REINDEX INDEX rebuilt;
  END LOOP;
  RETURN total_bytes FROM pg_backend_memory_contexts WHERE ident = 'rebuilt';
END $$;
BEGIN;
CREATE INDEX rebuilt ON small (id);
SELECT is(rebuild(2), rebuild(100), 'a build leaves no table behind');
SELECT is(kind, 'index', 'and is ours') FROM latest;
COMMIT;

-- The handshake.  Only the workers of a Gather Merge that asks for runs may send them.
SELECT throws_ok('SET pg_runsort.leader_build = 1', '22023');
SELECT throws_ok('SET pg_runsort.leader_terms = a', '22023');
ALTER TABLE t SET (parallel_workers = 2);
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
CREATE FUNCTION least_k() RETURNS int STABLE PARALLEL SAFE LANGUAGE plpgsql AS $$
BEGIN
  RETURN k FROM small ORDER BY k + 0 LIMIT 1;
END $$;
SELECT is(count(*), 299990::int8, 'under a Gather Merge whose initPlan has another')
FROM (SELECT k FROM t WHERE k > (SELECT k FROM t ORDER BY k OFFSET 9 LIMIT 1) ORDER BY k OFFSET 0) s;
SELECT is(count(*), 300000::int8, 'with a function that sorts in the workers')
FROM (SELECT k FROM t WHERE id % 1000 <> 0 OR least_k() IS NOT NULL ORDER BY k OFFSET 0) s;
SELECT is(count(*), 1::int8, 'and the leader has every row') FROM pg_runsort_history WHERE rows = 300000;
SELECT is(current_setting('pg_runsort.leader_build'), '0', 'the offer is withdrawn');
RESET parallel_setup_cost;

-- The table of attached nodes.  Memory that a failed query had is soon another's.
CREATE FUNCTION fail_often() RETURNS int8 LANGUAGE plpgsql AS $$
BEGIN
  FOR i IN 1..5000 LOOP
    BEGIN
      EXECUTE 'SELECT 1 / (id - 2) FROM (VALUES (1), (2)) v(id) ORDER BY 1';
    EXCEPTION WHEN division_by_zero THEN
    END;
  END LOOP;
  RETURN total_bytes FROM pg_backend_memory_contexts WHERE name = 'TopMemoryContext';
END $$;
SELECT fail_often() AS before \gset
SELECT is(fail_often(), :before::int8, 'an error leaves nothing in the table');

CREATE ROLE regress_hooks;
SET ROLE regress_hooks;
SELECT throws_ok('SET pg_runsort.debug_corrupt_guesses = 0.5', '42501');
RESET ROLE;
DROP ROLE regress_hooks;

SELECT finish();
