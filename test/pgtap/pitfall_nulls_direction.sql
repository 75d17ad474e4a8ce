-- DESC also flips NULL placement, or NULL shares a key with the smallest or largest value, in a
-- full or a top-N sort.
\ir pitfall.psql
SELECT plan(10);

CREATE TEMP TABLE sample AS
SELECT g * 7919 % 10007 AS id,
       (ARRAY[NULL, '-9223372036854775808', '9223372036854775807', -1, 0, 1]::int8[])[1 + abs(hashint4(g) % 6)] AS a,
       (ARRAY[NULL, '-2147483648', '2147483647', 0]::int4[])[1 + abs(hashint4(-g) % 4)] AS b,
       (ARRAY[NULL, '', 'x'])[1 + g % 3] AS c
FROM generate_series(1, 10000) g;
ANALYZE sample;
SET work_mem = '64MB';
SELECT is_as_stock('SELECT * FROM sample ORDER BY a NULLS FIRST, b DESC NULLS LAST, c, id', 'asc first');
SELECT is_as_stock('SELECT * FROM sample ORDER BY a NULLS LAST, b DESC NULLS FIRST, c NULLS FIRST, id',
                   'asc last');
SELECT is_as_stock('SELECT * FROM sample ORDER BY a DESC NULLS FIRST, b NULLS LAST, c DESC NULLS LAST, id',
                   'desc first');
SELECT is_as_stock('SELECT * FROM sample ORDER BY a DESC NULLS LAST, b NULLS FIRST, c DESC, id', 'desc last');
SELECT is_as_stock('SELECT a FROM sample ORDER BY a DESC NULLS LAST', 'key only');
SELECT is_as_stock('SELECT * FROM sample ORDER BY a DESC NULLS LAST, id LIMIT 5', 'top-n skips nulls');
SELECT is_as_stock('SELECT * FROM sample ORDER BY a DESC NULLS FIRST, b, id LIMIT 20 OFFSET 40',
                   'page inside nulls');
SELECT is_as_stock('SELECT * FROM sample ORDER BY a DESC NULLS FIRST, b, id LIMIT 20 OFFSET (SELECT count(*) - 10 FROM sample WHERE a IS NULL)',
                   'page across last null');
SET work_mem = '64kB';
SELECT is_as_stock('SELECT * FROM sample ORDER BY a NULLS FIRST, b DESC NULLS LAST, c, id',
                   'asc first spilled');
SELECT is_as_stock('SELECT * FROM sample ORDER BY a DESC NULLS LAST, b NULLS FIRST, c DESC, id',
                   'desc last spilled');

SELECT finish();
