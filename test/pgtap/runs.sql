-- The number of runs follows run_size, and only what must go to disk does.
SELECT plan(14);

CREATE TABLE by_size AS
SELECT kb, runs, rows
FROM unnest('{128,256,512,1024}'::int[]) kb, sorted(shape('200-byte rows'), '4MB', kb || 'kB');

SELECT ok(runs BETWEEN least_runs AND 1.5 * least_runs,
          format('run_size %skB gives about %s runs: %s', kb, least_runs, runs))
FROM by_size, ceil(rows * 196.0 / (kb * 1024)) least_runs;

SELECT cmp_ok((SELECT runs FROM sorted(shape('int4 with a payload'), '64MB', '256kB')), '>=',
              300000 * 8 / bytes('256kB'), 'run_size also holds for input that fits in memory');

SELECT cmp_ok(runs, '>=', rows * 196 / bytes('1MB'), 'no run is larger than work_mem')
FROM sorted(shape('200-byte rows'), '1MB', '1GB');

SELECT is(temp_bytes + bytes_written + bytes_read, 0::int8,
          format('20MB of rows in 32MB never touch disk (run_size %s)', run_size))
FROM unnest('{0,256kB}'::text[]) run_size, sorted(shape('200-byte rows'), '32MB', run_size);

-- Inputs that grow by 2% of work_mem at a time.
CREATE TABLE by_input AS
SELECT rows * 196 AS input, bytes_written
FROM generate_series(10000, 22000, 400) n,
     sorted(format('SELECT k, lpad(id::text, 192) FROM t WHERE id <= %s ORDER BY k', n), '4MB');
SELECT min(input) AS first_spill FROM by_input WHERE bytes_written > 0 \gset

SELECT cmp_ok(:first_spill::float8 / bytes('4MB'), '>', 0.7::float8,
              'rows fill most of work_mem before any is written');
SELECT cmp_ok(bytes_written, '<', input / 2, 'input that is slightly over is written only in part')
FROM by_input WHERE input = :first_spill;
SELECT cmp_ok(bytes_written, '<', input * 3 / 4, 'so is input of the size of work_mem')
FROM by_input WHERE input = (SELECT max(input) FROM by_input);

-- Many strings in memory are sorted as cache-sized runs, and merged there.
CREATE VIEW strings AS
SELECT (repeat('p', id % 3 * 20) || md5((k % 100000)::text)) COLLATE "C" AS s, id, lpad('', 80) AS pad FROM t;

SELECT ok(runs > 4 AND temp_bytes = 0, format('45MB of strings make %s runs in memory', runs))
FROM sorted('SELECT * FROM strings ORDER BY s', '128MB');

SET work_mem = '128MB';
CREATE TABLE merged AS SELECT * FROM strings ORDER BY s;
SELECT is(count(*), 300000::int8, 'that merge returns every row') FROM merged;
SELECT is(count(*) FILTER (WHERE (s, id) <= (last_s, last_id)), 0::int8, 'in order, and stably')
FROM (SELECT s, id, lag(s) OVER () AS last_s, lag(id) OVER () AS last_id FROM merged) pairs;

SELECT finish();
