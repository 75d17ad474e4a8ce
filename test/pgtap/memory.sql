-- A sort stays within work_mem, by its own account and by the server's.
SELECT plan((SELECT 3 * count(*)::int FROM shapes) + 4 + 3 + 2 + 2 * 8 + 4 * 2);

SELECT cmp_ok(peak_memory, '<=', bytes(work_mem), format('%s in %s', name, work_mem))
FROM shapes, unnest('{1MB,2500kB,8MB}'::text[]) work_mem, sorted(query, work_mem);

SELECT cmp_ok(peak_memory, '<=', bytes('1MB'),
              format('run_size %s, merge_buffer %s', run_size, merge_buffer))
FROM unnest('{1kB,1GB}'::text[]) run_size, unnest('{1kB,1GB}'::text[]) merge_buffer,
     sorted(shape('int4 with a payload'), '1MB', run_size, merge_buffer);

SELECT cmp_ok(peak_memory, '<=', bytes('1MB'), format('LIMIT %s', n))
FROM unnest('{10,3000,50000}'::int[]) n, sorted(shape('200-byte rows') || ' LIMIT ' || n, '1MB');

-- Comparing compressed values allocates in small pieces, whose blocks must not keep doubling.
-- The collation's comparator has two buffers, each up to twice the longest string, and compares two copies.
CREATE TABLE compressed AS
SELECT id, repeat(md5(id::text), CASE WHEN id % 296 = 0 THEN 281 ELSE abs(k % 126) END) COLLATE "en_US" AS s
FROM t WHERE id <= 2400;
SELECT cmp_ok(peak_memory, '<=', bytes('1MB') + 6 * (SELECT max(length(s)) FROM compressed),
              format('compressed text in runs of %s', run_size))
FROM unnest('{100kB,446kB}'::text[]) run_size,
     sorted($$SELECT array_agg((SELECT s FROM compressed WHERE id % i = 0 ORDER BY s OFFSET 2400))
              FROM unnest('{3,1,2}'::int[]) i$$, '1MB', run_size);

-- Notes the connection's memory: the first sample, and the highest since.
CREATE FUNCTION sample_memory() RETURNS bool LANGUAGE plpgsql AS $$
DECLARE used int8 := sum(total_bytes) FROM pg_backend_memory_contexts;
BEGIN
  IF current_setting('test.first') = '0' THEN
    PERFORM set_config('test.first', used::text, true);
  END IF;
  PERFORM set_config('test.highest', greatest(used, current_setting('test.highest')::int8)::text, true);
  RETURN true;
END $$;

-- Samples before the first row goes in, as rows go in, and as they come out.
CREATE FUNCTION measured_peak(columns text, work_mem text, scrollable bool) RETURNS int8
LANGUAGE plpgsql AS $$
DECLARE c refcursor;
BEGIN
  PERFORM set_config('work_mem', work_mem, true),
          set_config('test.first', '0', true), set_config('test.highest', '0', true);
  c := start_query(format('SELECT %s FROM t WHERE id %% 997 <> 1 OR sample_memory() ORDER BY 1',
                          columns), scrollable);
  WHILE sample_memory() LOOP
    MOVE FORWARD 20000 IN c;
    EXIT WHEN NOT FOUND;
  END LOOP;
  CLOSE c;
  RETURN current_setting('test.highest')::int8 - current_setting('test.first')::int8;
END $$;

-- The allowance is for the executor's own memory and that of the sampling.
CREATE FUNCTION check_peak(columns text, work_mem text, scrollable bool) RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
  label text := format('%s in %s%s', columns, work_mem, CASE WHEN scrollable THEN ', scrollable' END);
  measured int8 := measured_peak(columns, work_mem, scrollable);
  reported int8 := peak_memory FROM latest;
BEGIN
  RETURN NEXT cmp_ok(reported, '<=', bytes(work_mem), label || ': within work_mem');
  RETURN NEXT ok(measured BETWEEN reported / 2 AND reported + bytes('64kB'),
                 format('%s: the server sees %s of the %s bytes reported', label, measured, reported));
END $$;

-- Fill the connection's caches first.
SET pg_runsort.require = on;
SELECT measured_peak('k::text COLLATE "C", id', '1MB', true) \gset

SELECT check_peak(columns, work_mem, scrollable)
FROM (VALUES ('k, id'), ('k::text COLLATE "C", id')) c(columns),
     (VALUES ('1MB'), ('4MB')) m(work_mem), (VALUES (false), (true)) s(scrollable);

-- A range's equality function leaves behind its copy of any value with a short header.
CREATE TABLE ranges AS SELECT id, k, int8range(id / 300, 9999) AS r FROM t;
CREATE INDEX ON ranges (r);
ANALYZE ranges;
CREATE FUNCTION check_leak(query text, expected_kind text) RETURNS SETOF text LANGUAGE plpgsql
SET work_mem = '1MB' AS $$
BEGIN
  PERFORM set_config('test.first', '0', true), set_config('test.highest', '0', true), sample_memory();
  EXECUTE query;
  RETURN NEXT is(kind, expected_kind, query) FROM latest;
  RETURN NEXT cmp_ok(current_setting('test.highest')::int8 - current_setting('test.first')::int8,
                     '<', bytes('3MB'), 'leaks nothing');
END $$;
SELECT check_leak(query, kind) FROM (VALUES
  ('SELECT mode() WITHIN GROUP (ORDER BY r), sample_memory() FROM ranges', 'aggregate'),
  ('SELECT mode() WITHIN GROUP (ORDER BY multirange(r)), sample_memory() FROM ranges', 'aggregate'),
  ('SELECT count(DISTINCT r) FILTER (WHERE k + 0 <> 0), sample_memory() FROM ranges', 'aggregate'),
  ('SELECT sample_memory() FROM (SELECT FROM ranges ORDER BY r, k LIMIT 1 OFFSET 100000) s',
   'incremental sort')) q(query, kind);

SELECT finish();
