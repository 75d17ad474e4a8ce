-- More than 2^32 rows.  The engine has no limit on rows that a test could
-- lower, so this sorts them all, at two bytes each: 9GB of disk.
\ir setup.psql
SELECT plan(2);

SET work_mem = '256MB';
SELECT ok(count(*) = 65537 AND count(*) FILTER (WHERE k) = 65536, 'the rows after the first 2^32')
FROM (SELECT a = 30000 AS k FROM generate_series(1, 65537) a, generate_series(1, 65536) b
      ORDER BY k OFFSET 4294967295) s;
SELECT ok(rows = 65537::int8 * 65536, 'the count in the history') FROM latest;

CALL finish_or_fail();
