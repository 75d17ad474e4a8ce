-- When every new row displaces a kept one, top-N slows sharply, never frees evicted rows, or drops
-- rows tied with its cut-off.
\ir pitfall.psql
SELECT plan(5);

SET statement_timeout = '10s';
CREATE TEMP TABLE sample AS
SELECT g AS id, g / 500 AS batch, 'event-number-' || lpad(g::text, 8, '0') AS label, repeat('x', g / 400) AS pad
FROM generate_series(1, 60000) g;
ANALYZE sample;
SET work_mem = '64kB';
-- The rows are far larger than this limit, the kept ones far smaller than work_mem.
SET temp_file_limit = '1MB';
SELECT is_as_stock('SELECT * FROM sample ORDER BY id DESC LIMIT 1', 'newest');
SELECT is_as_stock('SELECT * FROM sample ORDER BY id DESC LIMIT 50', 'newest 50');
SELECT is_as_stock('SELECT * FROM sample ORDER BY batch, id DESC LIMIT 50', 'tied cut-off');
SELECT is_as_stock('SELECT * FROM sample ORDER BY label DESC LIMIT 50', 'text key');
RESET temp_file_limit;
SET work_mem = '1MB';
SELECT is_as_stock('SELECT * FROM sample ORDER BY id DESC LIMIT 4000', 'kept rows keep growing');

SELECT finish();
