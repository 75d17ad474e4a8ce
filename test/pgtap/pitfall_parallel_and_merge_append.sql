-- The sort cannot start in a parallel worker, or its order or bound disagrees with the Gather Merge
-- or Merge Append above it.
\ir pitfall.psql
SELECT plan(5);

CREATE TABLE sample (id int, k float8, s text) PARTITION BY HASH (id);
CREATE TABLE part0 PARTITION OF sample FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE part1 PARTITION OF sample FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO sample
SELECT g, (ARRAY['NaN', '-0', '0', NULL, hashint4(g) % 99]::float8[])[1 + g % 5], left(md5(g::text), 2)
FROM generate_series(1, 24000) g;
ANALYZE sample;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 2;
SET work_mem = '64kB';
SELECT is_as_stock('SELECT * FROM sample ORDER BY k DESC, s, id', 'gather merge');
SELECT is_as_stock('SELECT * FROM sample ORDER BY k, s, id LIMIT 20 OFFSET 5', 'bound in workers');
SET parallel_leader_participation = off;
SELECT is_as_stock('SELECT * FROM sample ORDER BY k DESC, s, id', 'workers only');
SET max_parallel_workers = 0;
SELECT is_as_stock('SELECT * FROM sample ORDER BY k DESC, s, id', 'no worker starts');
SET max_parallel_workers_per_gather = 0;
-- One partition is read through an index, the other is sorted.
CREATE INDEX ON part0 (k, s, id);
SELECT is_as_stock('SELECT * FROM sample ORDER BY k, s, id LIMIT 20 OFFSET 5', 'merge append');

SELECT finish();
