-- Memory as the operating system sees it.
SELECT pg_read_file('/proc/self/maps') ~ 'libasan' AS sanitized \gset
\if :sanitized
  \echo '1..0 # SKIP the sanitizer replaces malloc'
  \quit
\endif

CREATE FUNCTION status(field text) RETURNS int8
RETURN 1024 * substring(pg_read_file('/proc/self/status') FROM field || ':\s*(\d+)')::int8;

-- The peak of all resident memory, less what is mapped from files or shared.
CREATE FUNCTION private_growth(command text, memory text) RETURNS int8 LANGUAGE plpgsql
SET pg_runsort.require = on SET jit = off AS $$
DECLARE before int8;
BEGIN
  PERFORM set_config('work_mem', memory, true), set_config('maintenance_work_mem', memory, true);
  COPY (SELECT 5) TO '/proc/self/clear_refs';
  before := status('RssAnon');
  EXECUTE command;

  -- By now malloc keeps large chunks in its heap, where they grow differently.
  EXECUTE command;
  ASSERT (SELECT count(*) FROM pg_runsort_history) >= 2, 'the engine did not run';
  RETURN status('VmHWM') - status('RssFile') - status('RssShmem') - before;
END $$;

-- Each in a new connection, as malloc would reuse what an earlier one freed.
-- Nothing is committed, so no later sort finds an index.
CREATE TABLE trials AS
SELECT command, memory FROM (
  SELECT format('SELECT finish_query(start_query(%L, %L))', query, scrollable)
  FROM (SELECT 'SELECT * FROM (SELECT k, generate_series(1, 4) FROM t OFFSET 0) s ORDER BY k'
        UNION ALL SELECT shape('200-byte rows')
        UNION ALL SELECT shape('200-byte rows') || ' LIMIT 30000'
        UNION ALL SELECT shape('collated text')) q(query), (VALUES (false), (true)) s(scrollable)
  UNION ALL SELECT 'CREATE INDEX ON t (k, lpad(id::text, 60) COLLATE "C")'
) c(command), unnest('{2MB,16MB}'::text[]) memory;
CREATE EXTENSION dblink;
SELECT no_plan();
SELECT cmp_ok(growth, '<=', bytes(memory) * 11 / 10 + bytes('2MB'), memory || ': ' || command)
FROM trials,
     dblink(own_connection(), format('BEGIN; SELECT private_growth(%L, %L)', command, memory)) AS r(growth int8);

-- Small sorts take no huge pages, so they hold little more than their rows.
CREATE FUNCTION open_sorts(OUT growth int8) LANGUAGE plpgsql SET pg_runsort.require = on SET work_mem = '4MB' AS $$
BEGIN
  growth := -status('RssAnon');
  PERFORM start_query('SELECT k, lpad(id::text, 200) FROM small ORDER BY k') FROM generate_series(1, 100);
  growth := growth + status('RssAnon');
  ASSERT (SELECT count(*) FROM pg_runsort_history WHERE rows = 5000) = 100;
END $$;
CREATE TABLE small AS SELECT * FROM t WHERE id <= 5000;
SELECT cmp_ok(growth, '<', 100 * bytes('1300kB'), 'a hundred open sorts of 1MB')
FROM dblink(own_connection(), 'SELECT open_sorts()') AS r(growth int8);

-- With 1GB allowed and less to be had, a sort spills.  The caps fall on the steps of its growth
-- while rows come in, and on the one for the merge's pool.
CREATE FUNCTION under_cap(command text, cap int8, OUT result text, OUT spilled bool) LANGUAGE plpgsql
SET pg_runsort.require = on SET jit = off SET work_mem = '1GB' SET maintenance_work_mem = '1GB' AS $$
BEGIN
  PERFORM shell(format('prlimit --pid %s --data=%s:', pg_backend_pid(), status('VmData') + cap));
  IF command NOT LIKE 'CREATE%' THEN
    EXECUTE command INTO result;
  ELSE
    EXECUTE command;
    result := rows FROM latest;
  END IF;
  spilled := temp_bytes > 0 FROM latest;
END $$;
CREATE FUNCTION misplaced(width int) RETURNS text
RETURN format('SELECT count(pad) FILTER (WHERE k < last)
               FROM (SELECT *, lag(k) OVER () AS last
                     FROM (SELECT k, lpad(id::text, %s) AS pad FROM t ORDER BY k OFFSET 0) s) p', width);
SELECT is(ROW(result, spilled), ROW(expected, spills), format('%s under a cap of %s', name, cap))
FROM (VALUES ('wide rows', misplaced(400), '3MB', '0', true),
             ('wide rows', misplaced(400), '40MB', '0', true),
             ('wide rows', misplaced(400), '170MB', '0', false),
             ('wide rows in small runs', misplaced(196), '70MB', '0', true),
             ('an index', 'CREATE INDEX ON t (k, lpad(id::text, 400))', '40MB', '300000', true)
     ) c(name, command, cap, expected, spills),
     dblink(own_connection(),
            format('BEGIN; SET pg_runsort.run_size = %L; SELECT * FROM under_cap(%L, %s)',
                   CASE WHEN name ~ 'runs' THEN '64kB' ELSE '0' END, command, bytes(cap)))
       AS r(result text, spilled bool);

-- What a sort does not use, it leaves to the rest of the query.
SELECT is(result, '40000', 'room for a copy of the rows')
FROM format('WITH m AS MATERIALIZED (SELECT k, lpad(%L, 950 + id %% 2) AS pad FROM t WHERE id <= 40000 ORDER BY k)
             SELECT count(pad) FROM m', '') command,
     dblink(own_connection(), format('SELECT result FROM under_cap(%L, %s)', command, bytes('95MB'))) AS r(result text);

-- A row that does not fit fails as any allocation does.
SELECT status('VmData') AS before, sum(total_bytes) AS allocated FROM pg_backend_memory_contexts \gset
SELECT shell(format('prlimit --pid %s --data=%s:', pg_backend_pid(), :before + bytes('40MB'))) \gset
SELECT throws_ok($$SELECT repeat('x', 30000000 + id) FROM t WHERE id < 3 ORDER BY 1$$, '53200', 'out of memory');
SELECT cmp_ok(sum(total_bytes)::int8 - :allocated, '<', bytes('1MB'), 'the memory is given back')
FROM pg_backend_memory_contexts;

SELECT finish();
