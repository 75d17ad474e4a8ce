-- Sizes at the edges.  This takes about 6GB of memory and 5GB of disk.
\ir setup.psql
SELECT plan(9);

SET work_mem = '64kB';
SELECT is_as_stock('SELECT hashint4(g) AS k, g, lpad(g::text, 400)
                    FROM generate_series(1, 400000) g ORDER BY 1, 2', '64kB of memory');
SELECT ok(runs > 2000 AND merge_passes > 2, 'thousands of runs') FROM latest;

-- Only the last few keys tell the rows apart.
SELECT format('SELECT %s FROM generate_series(1, 600) g ORDER BY %s',
              string_agg(format(CASE WHEN n % 3 = 0 THEN '(%s)::text' ELSE '%s' END,
                                format('nullif(hashint4(g / %s + %s) %% 5, 0)', 1601 - n, n)), ', '),
              string_agg(n || CASE WHEN n % 2 = 0 THEN ' DESC' ELSE '' END, ', ')) AS query
FROM generate_series(1, 1600) n \gset
SET jit = off;
SELECT is_as_stock(:'query', '1,600 keys on tape');
SET work_mem = '64MB';
SELECT is_as_stock(:'query', '1,600 keys in memory');

SELECT ok(array_agg(g) = '{3,2,1}' AND bool_and(octet_length(v) = 500000001 AND get_byte(v, 500000000) = 9 - g),
          'rows of 500MB that differ in their last byte')
FROM (SELECT g, convert_to(repeat(repeat('x', 1000), 500000), 'SQL_ASCII') || chr(9 - g)::bytea AS v
      FROM generate_series(1, 3) g ORDER BY v OFFSET 0) s;

-- The keys are a permutation of 0 to n - 1, so each row knows its place.
\set n 2200003
\set large 'SELECT bool_and(k = place - 1 AND pad = repeat(lpad(k::text, 100), 20)) AND count(*) = ' :n ' FROM (SELECT *, row_number() OVER (ORDER BY k) AS place FROM (SELECT k, repeat(lpad(k::text, 100), 20) AS pad FROM generate_series(1::int8, ' :n ') g, mod(g * 1000003, ' :n ') k OFFSET 0) r) s'
SET work_mem = '6GB';
SELECT ok((:large), 'more than 4GB in memory');
SELECT ok(peak_memory > 2 ^ 32 AND temp_bytes = 0, 'and no file') FROM latest;
SET work_mem = '1MB';
SELECT ok((:large), 'more than 4GB in a file');
SELECT ok(temp_bytes > 2 ^ 32 AND merge_passes > 1, 'whose space is used again') FROM latest;

CALL finish_or_fail();
