-- Bit-pattern float keys separate -0 from 0 or put a sign-bit NaN first, so later keys stop
-- breaking those ties.
\ir pitfall.psql
SELECT plan(7);

CREATE TEMP TABLE sample AS
SELECT g * 7919 % 10007 AS id, g % 3 AS grp,
       (ARRAY['NaN', -('NaN'::float8), '0', '-0', 'Infinity', '-Infinity', '5e-324', '-5e-324',
              '1.7976931348623157e308', '-1.7976931348623157e308', NULL, hashint4(g) / 7.0]::float8[])[1 + abs(hashint4(g) % 12)] AS d,
       (ARRAY['NaN', -('NaN'::float4), '0', '-0', 'Infinity', '-Infinity', '1e-45', '-1e-45',
              NULL, hashint4(g) / 7.0]::float4[])[1 + abs(hashint4(-g) % 10)] AS f
FROM generate_series(1, 10000) g;
ANALYZE sample;
SET work_mem = '64MB';
SELECT is_as_stock('SELECT * FROM sample ORDER BY d, id', 'float8');
SELECT is_as_stock('SELECT * FROM sample ORDER BY f DESC, id', 'float4 desc');
SELECT is_as_stock('SELECT * FROM sample ORDER BY grp, f, d DESC, id', 'later keys');
SELECT is_as_stock('SELECT * FROM sample ORDER BY d DESC NULLS LAST, id LIMIT 50', 'top-n');
-- A value rebuilt from its key would lose the sign of zero.
SELECT is_as_stock($$SELECT md5(string_agg((d + 0)::text, ',')), count(*) FILTER (WHERE d::text = '-0')
                     FROM (SELECT d FROM sample ORDER BY d OFFSET 0) r$$,
                   'key only');
SET work_mem = '64kB';
SELECT is_as_stock('SELECT * FROM sample ORDER BY d, id', 'float8 spilled');
SELECT is_as_stock('SELECT * FROM sample ORDER BY grp, f, d DESC, id', 'later keys spilled');

SELECT finish();
