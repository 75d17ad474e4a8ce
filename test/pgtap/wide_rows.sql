-- Rows that are carried as tuples, and rows whose NULLs are dropped on tape.
SELECT no_plan();
SET pg_runsort.require = on;
SET max_parallel_workers_per_gather = 0;

-- The keys follow NULLs, padding and strings of every header, and the last is over 64kB in.
SELECT format($$CREATE TABLE wide AS
                SELECT id, %s, nullif(k %% 50, 0) AS k, md5((k %% 999)::text) AS s FROM t WHERE id <= 3000$$,
              string_agg(format('CASE WHEN hashint4(id * %1$s) %% %1$s <> 1 THEN %s END AS c%1$s', n,
                                (ARRAY['id % 2 = 0', 'id::int8', 'left(''text'', id % 5)', 'id::int2',
                                       'repeat(''x'', id % 3 * 70)', 'md5(id::text)::uuid',
                                       'id * interval ''1 day'''])[n % 7 + 1]), ', '))
FROM generate_series(1, 40) n \gexec
ALTER TABLE wide ADD late int;
UPDATE wide SET late = k WHERE id % 3 = 0;
VACUUM ANALYZE wide;
CREATE VIEW far AS
SELECT id, c1, c2, c3, c4, c5, c6, repeat('x', id % 100 / 99 * 70000) AS long, s, k FROM wide;

CREATE FUNCTION check_order(query text, work_mem text) RETURNS text LANGUAGE plpgsql
SET work_mem FROM CURRENT AS $$
BEGIN
  PERFORM set_config('work_mem', work_mem, true);
  RETURN is_as_stock(query, format('%s, in %s', query, work_mem));
END $$;

SELECT check_order(format('%s ORDER BY %s, id %s', source, keys, tail), work_mem)
FROM (VALUES ('SELECT * FROM wide'), ('SELECT * FROM wide WHERE id % 7 > 0'), ('SELECT * FROM far'),
             ('SELECT s, c9, c8, c7, c6, c5, c4, c3, c2, c1, k, id FROM wide')) s(source),
     unnest('{k,"s DESC","c1, k DESC, c6"}'::text[]) keys,
     unnest('{OFFSET 0,LIMIT 25,LIMIT 1000}'::text[]) tail, unnest('{64kB,16MB}'::text[]) work_mem;
SELECT check_order('SELECT * FROM wide ORDER BY late NULLS FIRST, id DESC ' || tail, '64kB')
FROM unnest('{OFFSET 0,LIMIT 25}'::text[]) tail;

-- A tuple that we form is stored as it is, so it must be the one that core would form.
CREATE TABLE toasted (id int, big text);
ALTER TABLE toasted ALTER big SET STORAGE EXTERNAL;
INSERT INTO toasted SELECT id, repeat(id::text, 3000) FROM t WHERE id <= 20;
\set query 'SELECT big, w.* FROM wide w LEFT JOIN toasted USING (id) ORDER BY s, id'
CREATE TABLE ours AS :query;
SELECT is(rows, 3000::int8, 'CREATE TABLE AS, on the engine') FROM latest;
SET pg_runsort.enabled = off;
CREATE TABLE stock AS :query;
RESET pg_runsort.enabled;
DROP TABLE toasted;
SELECT is(digest('SELECT ctid, pg_column_size(o), * FROM ours o'),
          digest('SELECT ctid, pg_column_size(o), * FROM stock o'), 'stores the same tuples');

-- NULL keys that start only after some runs are on tape, and padded lone columns.
SELECT check_order(format('SELECT %s FROM t WHERE id <= 30000 ORDER BY %s', columns, keys), '64kB')
FROM (VALUES ('CASE WHEN id < 20000 OR id % 2 = 0 THEN k END, nullif(least(id, 25000), 25000)::int8, id', '1, 3'),
             ('nullif(id % 3, 0)::int8, md5(nullif(id % 5, 0)::text)::uuid, repeat(''x'', id % 700)', '1, 2, 3'),
             ('nullif(repeat(md5((k % 999)::text), abs(k % 20)), '''')', '1'),
             ('CASE WHEN id % 3 > 0 THEN array_fill(k::int8, ARRAY[id % 70]) END', '1'),
             ('nullif(k % 999, 0) * interval ''1 s''', '1')) q(columns, keys);

-- A row that does not fit behind smaller ones is not read again for each batch.
SELECT cmp_ok(bytes_read, '<', 2 * bytes_written, 'large rows among small ones')
FROM sorted($$SELECT CASE WHEN id % 20000 = 0 THEN 999999 WHEN id % 20000 < 200 THEN abs(k % 300000) ELSE id END,
                     repeat('x', (id % 20000 = 0)::int * 300000), id, k, id, k, id, k, -id, -k FROM t ORDER BY 1$$, '4MB');

-- Rows of a third of the memory go through no more merges than in core.
CREATE FUNCTION blocks_written(enabled bool) RETURNS int8 LANGUAGE plpgsql
SET work_mem = '64kB' SET pg_runsort.enabled = on AS $$
BEGIN
  PERFORM set_config('pg_runsort.enabled', enabled::text, true);
  RETURN explain_json($q$SELECT lpad(id::text, 20000) FROM t WHERE id <= 3000 ORDER BY k, 1$q$,
                      'ANALYZE, BUFFERS') -> 'Temp Written Blocks';
END $$;
SELECT cmp_ok(blocks_written(true), '<=', blocks_written(false), 'wide rows in tiny memory');
SELECT cmp_ok(peak_memory, '<=', bytes('110kB') + 3 * 20100, 'within three rows of the limit') FROM latest;

SELECT finish();
