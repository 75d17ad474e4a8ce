-- Intervals are keyed field by field or in 64 bits, though they compare by a 128-bit span of 30-day
-- months and 24-hour days.
\ir pitfall.psql
SELECT plan(5);

CREATE TEMP TABLE sample AS
SELECT g * 7919 % 10007 AS id,
       make_interval(months => hashint4(g) % 3, days => hashint4(-g) % 63, hours => 12 * (hashint4(g + 20000) % 5)) AS v
FROM generate_series(1, 10000) g;
INSERT INTO sample VALUES (-1, '178000000 years'), (-2, '-178000000 years'), (-3, '178000000 years 1 microsecond'),
  (-4, '2147483647 days'), (-5, '-2147483647 days'), (-6, '2000000000 hours'), (-7, '300000 years'),
  (-8, '600000 years'), (-9, '1 mon -1 microsecond'), (-10, NULL);
SELECT current_setting('server_version_num')::int >= 170000 AS has_infinity \gset
\if :has_infinity
INSERT INTO sample VALUES (-11, 'infinity'), (-12, '-infinity');
\endif
ANALYZE sample;
SET work_mem = '64MB';
SELECT is_as_stock('SELECT * FROM sample ORDER BY v, id', 'asc');
SELECT is_as_stock('SELECT * FROM sample ORDER BY v DESC, id', 'desc');
SELECT is_as_stock('SELECT * FROM sample ORDER BY v, id LIMIT 30', 'top-n');
-- Equal spans keep their own spelling.
SELECT is_as_stock('SELECT sum(hashtext(v::text)), count(*) FILTER (WHERE prev > v)
                    FROM (SELECT v, lag(v) OVER () AS prev FROM (SELECT v FROM sample ORDER BY v OFFSET 0) s) r',
                   'key only');
SET work_mem = '64kB';
SELECT is_as_stock('SELECT * FROM sample ORDER BY v, id', 'asc spilled');

SELECT finish();
