-- Fan-in and passes follow merge_buffer, and the last merge runs on the fly.
SELECT no_plan();

CREATE TABLE by_buffer AS
SELECT kb, runs, fan_in, merge_passes, bytes_written
FROM unnest('{16,128,256,512}'::int[]) kb,
     sorted(shape('200-byte rows'), '2MB', '512kB', kb || 'kB');

SELECT is(merge_passes::int, 1, 'small buffers merge all runs in one pass')
FROM by_buffer WHERE kb = 16;
SELECT is(fan_in, runs, 'whose fan-in is the number of runs') FROM by_buffer WHERE kb = 16;

SELECT ok(fan_in BETWEEN 2048 / kb / 2 AND 2048 / kb,
          format('merge_buffer %skB bounds the fan-in in 2MB: %s', kb, fan_in))
FROM by_buffer WHERE kb > 16;
SELECT is(merge_passes::numeric, ceil(log(fan_in, runs)),
          format('%s runs at a fan-in of %s take the fewest passes', runs, fan_in))
FROM by_buffer WHERE kb > 16;

SELECT is(fan_in::int, 2, 'a buffer larger than work_mem leaves a two-way merge')
FROM sorted(shape('200-byte rows'), '2MB', merge_buffer => '1GB');

-- A row is 196 bytes of data; the rest of the allowance is for its header.
SELECT cmp_ok(bytes_written, '<=', 100000 * 208::int8, 'one pass writes each row at most once')
FROM by_buffer WHERE kb = 16;
SELECT cmp_ok(bytes_written, '<=', 100000 * 208::int8 * merge_passes,
              format('%s passes write each row at most as often', merge_passes))
FROM by_buffer WHERE kb > 16;

BEGIN;
SET LOCAL work_mem = '2MB';
SELECT start_query(shape('200-byte rows')) AS c \gset
CREATE TABLE at_first_row AS TABLE latest;
SELECT finish_query(:'c') \gset
CREATE TABLE at_end AS TABLE latest;
COMMIT;

SELECT is(merge_passes::int, 1, 'the cost model merges 20MB in 2MB in one pass') FROM at_end;
SELECT cmp_ok(bytes_read, '<=', bytes('2MB'), 'the first row comes after reading at most work_mem')
FROM at_first_row;
SELECT cmp_ok(bytes_written, '>', bytes('16MB'), 'out of much more on tape') FROM at_first_row;
SELECT is(e.bytes_written, f.bytes_written, 'nothing is written after the first row')
FROM at_first_row f, at_end e WHERE e.id = f.id;
SELECT ok(bytes_read BETWEEN 0.95 * bytes_written AND 1.05 * bytes_written,
          format('the tapes are read once: %s of %s bytes', bytes_read, bytes_written))
FROM at_end;

SELECT cmp_ok(pool_fill::float8, '>=', 0.9::float8, format('%s: the pool is full', name))
FROM shapes, sorted(query, '1MB') WHERE uniform;
SELECT cmp_ok(pool_fill::float8, '>=', 0.9::float8, format('the pool is full in %s', work_mem))
FROM unnest('{2MB,4MB,8MB}'::text[]) work_mem, sorted(shape('200-byte rows'), work_mem);

SELECT finish();
