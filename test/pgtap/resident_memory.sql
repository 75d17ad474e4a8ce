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
     dblink(format('host=%s dbname=%s user=%s', current_setting('unix_socket_directories'),
                   current_database(), user),
            format('BEGIN; SELECT private_growth(%L, %L)', command, memory)) AS r(growth int8);

-- Under a cap, a sort that is allowed too much fails as any allocation does.
SET pg_runsort.require = on;
SET jit = off;
SET work_mem = '1GB';
SET maintenance_work_mem = '1GB';
\set wide_sort 'SELECT k, lpad(id::text, 400) FROM t ORDER BY k OFFSET 300000'
SELECT status('VmData') AS before, sum(total_bytes) AS allocated FROM pg_backend_memory_contexts \gset
SELECT shell(format('prlimit --pid %s --data=%s:', pg_backend_pid(), :before + bytes('40MB'))) \gset
SELECT throws_ok(command, '53200', 'out of memory', 'under a cap: ' || command)
FROM unnest(ARRAY[:'wide_sort', 'CREATE INDEX ON t (k, lpad(id::text, 400))']) command;
SELECT cmp_ok(sum(total_bytes)::int8 - :allocated, '<', bytes('1MB'), 'the memory is given back')
FROM pg_backend_memory_contexts;
SET work_mem = '8MB';
SELECT lives_ok(:'wide_sort', 'the same sort fits with less work_mem');

SELECT finish();
