-- debug_kernel changes the kernel within a connection, and never the result.
SELECT plan(5);
SET pg_runsort.enabled = off;
\set ids 'ARRAY(SELECT id FROM t ORDER BY k % 99991, id)'
CREATE TABLE stock AS SELECT :ids AS ids;
SET pg_runsort.enabled = on;
SET pg_runsort.require = on;

SELECT ok(ids = :ids, 'with the best kernel') FROM stock;
SET pg_runsort.debug_kernel = avx2;
SELECT doesnt_match(kernel, 'AVX3', 'avx2 forbids AVX-512') FROM pg_runsort_version();
SELECT ok(ids = :ids, 'with ' || kernel) FROM stock, pg_runsort_version();
SET pg_runsort.debug_kernel = portable;
SELECT is(kernel, 'portable', 'portable forbids Highway') FROM pg_runsort_version();
SELECT ok(ids = :ids, 'with the portable kernel') FROM stock;

SELECT finish();
