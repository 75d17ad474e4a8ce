-- The top-N bound overflows, is allocated up front, outgrows work_mem, or cuts off rows that WITH
-- TIES must return.
\ir pitfall.psql
SELECT plan(11);

CREATE TEMP TABLE sample AS
SELECT g * 7919 % 20011 AS id, hashint4(g) % 100 AS k, repeat('x', g % 60) AS pad
FROM generate_series(1, 20000) g;
ANALYZE sample;
SET work_mem = '64kB';
SELECT is_empty('SELECT * FROM sample ORDER BY k, id LIMIT 0', 'limit 0');
SELECT is_as_stock('SELECT * FROM sample ORDER BY k, id LIMIT 1073741823', 'limit 2^30-1');
SELECT is_as_stock('SELECT * FROM sample ORDER BY k, id LIMIT 4294967297', 'limit 2^32+1');
SELECT is_as_stock('SELECT * FROM sample ORDER BY k, id LIMIT 9223372036854775807 OFFSET 19990',
                   'sum overflows');
SELECT is_as_stock('SELECT * FROM sample ORDER BY k, id LIMIT 5 OFFSET 9223372036854775807',
                   'offset overflows');
SELECT is_as_stock('SELECT * FROM sample ORDER BY k, id LIMIT 3 OFFSET 15000', 'deep page');
SELECT is_as_stock('SELECT * FROM sample ORDER BY k, id LIMIT 10 OFFSET 19995', 'last partial page');
SELECT is_as_stock('SELECT k FROM sample ORDER BY k FETCH FIRST 3 ROWS WITH TIES', 'with ties');
SELECT is_as_stock('SELECT id FROM sample ORDER BY k DESC, id LIMIT 7 OFFSET 2 FOR UPDATE', 'locked rows');
SET work_mem = '64MB';
SELECT is_as_stock('SELECT * FROM sample ORDER BY k, id LIMIT 9999', 'just under half');
SELECT is_as_stock('SELECT * FROM sample ORDER BY k, id LIMIT 10000', 'half');

SELECT finish();
