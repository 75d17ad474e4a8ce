-- A Gather Merge and its Sort, run as one parallel sort.
SELECT no_plan();
SET pg_runsort.require = on;
SET statement_timeout = '2min';
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET enable_material = off;
SET enable_memoize = off;
SET enable_hashjoin = off;
SET enable_nestloop = off;
SET jit = off;
SELECT set_config('test.leader', pg_backend_pid()::text, false) \gset

-- "k" and "s" are unique.  Only one row has a NULL in "rare", so only one process meets it.
CREATE TABLE source WITH (parallel_workers = 2, autovacuum_enabled = off) AS
SELECT id, id * 7919 % 10007 AS k, nullif(id, 9000) AS rare,
       CASE WHEN k % 3 <> 0 THEN k % 50 END::int8 AS g,
       translate(md5(id::text), 'abc', 'Aé ') COLLATE "en_US" AS s,
       CASE WHEN id > 9000 THEN NULL ELSE md5(k::text)::uuid END AS u
FROM t WHERE id <= 10000;
ANALYZE source;

CREATE FUNCTION in_leader() RETURNS bool PARALLEL SAFE LANGUAGE plpgsql AS $$
BEGIN
  RETURN pg_backend_pid() = current_setting('test.leader')::int;
END $$;

CREATE FUNCTION await_holders(lock int, count int) RETURNS void PARALLEL SAFE LANGUAGE plpgsql AS $$
BEGIN
  WHILE (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = lock) < count LOOP
    PERFORM pg_sleep(0.001);
  END LOOP;
END $$;

-- Holds each process at its first page until all have one, once in a transaction.  A worker
-- announces itself with lock 1, and the leader lets them go with lock 2.
CREATE FUNCTION meet() RETURNS bool PARALLEL SAFE LANGUAGE plpgsql COST 0.001 AS $$
BEGIN
  IF current_setting('max_parallel_workers') = '0' THEN
    RETURN true;
  ELSIF NOT current_setting('parallel_leader_participation')::bool THEN
    ASSERT NOT in_leader(), 'the leader took part';
  ELSIF NOT in_leader() THEN
    PERFORM pg_advisory_xact_lock_shared(1), await_holders(2, 1);
  ELSIF NOT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND objid = 2) THEN
    PERFORM await_holders(1, 2), pg_advisory_xact_lock(2);
  END IF;
  PERFORM pg_sleep(0.001);
  RETURN true;
END $$;

-- However small the table, every process scans some of this.
CREATE VIEW shared AS SELECT * FROM source WHERE CASE WHEN ctid::text LIKE '%,1)' THEN meet() ELSE true END;

ALTER FUNCTION stock_digest SET max_parallel_workers = 0 SET work_mem = '64MB';

-- Only as one sort does the leader's line count the rows of all the processes.
CREATE FUNCTION check_query(name text, query text, sorted_rows int, work_mem text) RETURNS SETOF text
LANGUAGE plpgsql SET work_mem FROM CURRENT AS $$
DECLARE
  label text := format('%s in %s: ', name, work_mem);
  previous int8 := last_line();
  ours text;
  line pg_runsort_history;
BEGIN
  PERFORM set_config('work_mem', work_mem, true);
  ASSERT explain_json(query, 'VERBOSE')
    @? '$.**?(@."Node Type" == "Gather Merge").Plans[*]?(@."Node Type" == "Sort")',
    label || 'no Gather Merge over a Sort';
  ours := digest(query);
  SELECT * INTO line FROM pg_runsort_history WHERE id > previous AND rows = sorted_rows;
  RETURN NEXT ok(FOUND, label || 'one sort');
  RETURN NEXT is(ours, stock_digest(query), label || 'as stock');
END $$;

CREATE TABLE queries (name text, sorted_rows int, query text);
INSERT INTO queries VALUES
  ('words', 10000, 'SELECT k, id FROM shared ORDER BY k'),
  ('one NULL', 10000, 'SELECT rare, k FROM shared ORDER BY rare NULLS FIRST'),
  ('many NULLs', 10000, 'SELECT * FROM shared ORDER BY g DESC, u, k'),
  ('collated text', 10000, 'SELECT s, u FROM shared ORDER BY s'),
  ('a comparator', 10000, 'SELECT k FROM shared ORDER BY to_jsonb(k)'),
  ('rows wider than the queue', 10000,
   'SELECT k, repeat(s, CASE WHEN id % 400 = 0 THEN id / 2 ELSE 1 END) FROM shared ORDER BY 1, 2'),
  ('one row', 1, 'SELECT * FROM shared WHERE (id + 0) / 10000 > 0 ORDER BY k'),
  ('no rows', 0, 'SELECT * FROM shared WHERE id + 0 < 0 ORDER BY k'),
  ('a projection', 10000, 'SELECT k, id + floor(random()) FROM shared ORDER BY s'),
  ('rescans', 30000,
   'SELECT * FROM generate_series(1, 3) n, LATERAL
      (SELECT * FROM (SELECT * FROM shared ORDER BY s OFFSET 0) x WHERE k % 9 > n OFFSET 0) y'),
  ('rescans that stop early', 30000,
   'SELECT * FROM generate_series(1, 3) n, LATERAL
      (SELECT * FROM (SELECT * FROM shared ORDER BY s OFFSET 0) x WHERE k % 9 > n LIMIT 300) y'),
  ('LIMIT over a window', 10000, 'SELECT *, row_number() OVER (ORDER BY s) FROM shared LIMIT 5'),
  ('a merge join that stops early', 10000,
   'SELECT * FROM (SELECT * FROM shared ORDER BY k OFFSET 0) x JOIN generate_series(1, 20) n ON k = n');

SELECT ok(explain_json(query, 'VERBOSE')
          @? '$.**?(@."Node Type" == "Gather Merge").Output[*]?(@ like_regex "random")',
          'it is the Gather Merge that projects')
FROM queries WHERE name = 'a projection';

-- Each check needs a transaction of its own.
CREATE VIEW checks AS
SELECT format('SELECT check_query(%L, %L, %s, %L)',
              concat_ws(', ', name, nullif(current_setting('test.variant'), '')), query, sorted_rows, work_mem)
FROM queries, unnest('{64kB,16MB}'::text[]) work_mem;

SET test.variant = '';
TABLE checks \gexec

CREATE FUNCTION spills(work_mem text) RETURNS bool LANGUAGE sql SET work_mem FROM CURRENT AS $$
  SELECT set_config('work_mem', work_mem, true);
  SELECT digest('SELECT * FROM shared ORDER BY k, repeat(s, 40)');
  SELECT temp_bytes > 0 FROM latest;
$$;
SELECT ok(spills('64kB'), 'the leader merges its runs on tape with the streams');
SELECT ok(NOT spills('16MB'), 'or those in memory');

-- Extra passes must leave the streams alone, or their rows would go to disk twice.
CREATE FUNCTION temp_bytes(query text) RETURNS int8 LANGUAGE sql SET work_mem = '64kB' AS $$
  SELECT digest(query);
  SELECT temp_bytes FROM latest;
$$;
SET pg_runsort.merge_buffer = '8kB';
SET max_parallel_workers = 0;
SELECT temp_bytes('SELECT * FROM shared ORDER BY k, repeat(s, 20)') AS alone \gset
RESET max_parallel_workers;
SELECT cmp_ok(temp_bytes('SELECT * FROM shared ORDER BY k, repeat(s, 20)'), '<', (:alone * 1.2)::int8,
              'together the processes write no more than one does');
ALTER TABLE source SET (parallel_workers = 4);
SET max_parallel_workers_per_gather = 4;
SET pg_runsort.merge_buffer = '1GB';
SELECT ok(NOT spills('64MB'), 'a stream reserves no more than it can use');
RESET pg_runsort.merge_buffer;
RESET max_parallel_workers_per_gather;
ALTER TABLE source SET (parallel_workers = 2);

-- The leader sorts its rows while it waits, and must not do so again if none arrive.
CREATE FUNCTION counted_cmp(a int, b int) RETURNS int PARALLEL SAFE LANGUAGE plpgsql
AS 'BEGIN RETURN btint4cmp(a, b); END';
-- Only calls from an expression are counted.
CREATE FUNCTION calling_cmp(a int, b int) RETURNS int PARALLEL SAFE LANGUAGE plpgsql
AS 'BEGIN RETURN counted_cmp(a, b); END';
CALL create_int_class('counted', 'calling_cmp');
SET track_functions = pl;
BEGIN;
SELECT digest('SELECT k FROM shared WHERE in_leader() ORDER BY k USING <<<') \gset
SELECT ok(rows > 16 AND pg_stat_get_xact_function_calls('counted_cmp'::regproc) < 1.4 * rows * log(2, rows),
          'the leader sorts its rows once')
FROM latest;
COMMIT;

-- Each worker has a row of about half the memory, so only two runs merge at once.
CREATE FUNCTION padding(wanted bool, size int) RETURNS text PARALLEL SAFE LANGUAGE plpgsql AS $$
BEGIN
  RETURN repeat('x', CASE WHEN wanted AND NOT in_leader() THEN size ELSE 0 END);
END $$;
SET pg_runsort.merge_buffer = '1MB';
SELECT format('SELECT check_query(%L, %L, 10000, %L)', format('rows of %s bytes', size),
              format('SELECT k FROM (SELECT k, padding(id %% 40 = 1 AND id < 400, %s)
                                     FROM shared ORDER BY 1, 2 OFFSET 0) x', size), '4MB')
FROM generate_series(1900000, 2000000, 20000) size \gexec
RESET pg_runsort.merge_buffer;

SET test.variant = 'workers alone';
SET parallel_leader_participation = off;
TABLE checks \gexec

SET test.variant = 'no workers';
SET max_parallel_workers = 0;
TABLE checks \gexec
RESET max_parallel_workers;

-- Runs a query and returns its SQLSTATE, with a remark on anything left behind.
CREATE FUNCTION outcome(query text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN digest(query);
EXCEPTION WHEN OTHERS OR query_canceled THEN
  RETURN SQLSTATE || leftovers('pg\_runsort');
END $$;

-- When the leader has a few rows, a worker still has far more to send than its queue holds.
CREATE FUNCTION signal_workers(signal text) RETURNS bool PARALLEL RESTRICTED LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_stat_clear_snapshot();
  EXECUTE format('SELECT %I(pid) FROM pg_stat_activity WHERE leader_pid = pg_backend_pid()', signal);
  RETURN true;
END $$;

SET client_min_messages = error;
CREATE VIEW faults AS
SELECT format('SET work_mem = %L', work_mem) AS setting,
       format('SELECT is(outcome(%L), %L, %L)', query, state, format('%s in %s', name, work_mem)) AS test
FROM unnest('{64kB,16MB}'::text[]) work_mem, (
  SELECT 'a worker that fails before it sends', '22012', 'SELECT 1 / (id - 9000) FROM shared ORDER BY 1'
  UNION ALL
  SELECT signal || ' in mid-stream', state,
         format('SELECT CASE WHEN row_number() OVER (ORDER BY k) = 100 THEN signal_workers(%L) END, pad
                 FROM (SELECT k, repeat(s, 8) AS pad FROM shared ORDER BY 1, 2 OFFSET 0) x', signal)
  FROM (VALUES ('pg_cancel_backend', '57014'), ('pg_terminate_backend', '57P01')) s(signal, state)
) f(name, state, query);
TABLE faults \gexec

RESET parallel_leader_participation;
SELECT check_query('afterwards', 'SELECT * FROM shared ORDER BY k', 10000, '64kB');

SELECT finish();
