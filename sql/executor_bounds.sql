-- LIMIT reaches the engine, and may take any value.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/executor_setup.psql

SELECT * FROM versus_stock('SELECT * FROM t ORDER BY s LIMIT 1');
SELECT * FROM versus_stock('SELECT * FROM t ORDER BY s LIMIT 10 OFFSET 5');
SELECT * FROM versus_stock('SELECT * FROM t ORDER BY s LIMIT 9000');
SELECT * FROM versus_stock('SELECT * FROM t ORDER BY s LIMIT NULL');

-- LIMIT 0 never starts the sort.
SELECT * FROM versus_stock('SELECT * FROM t ORDER BY s LIMIT 0', '{64kB}');

-- Bounds beyond 32 bits, at the end of 64, and past it.
SELECT bound, v.*
FROM unnest(ARRAY['2147483648', '4294967297', '4611686018427387904',
                  '9223372036854775807', '9223372036854775807 OFFSET 9990',
                  '1 OFFSET 9223372036854775806']) bound,
     versus_stock('SELECT * FROM t ORDER BY s LIMIT ' || bound) v;

-- WITH TIES reads past its count.
SELECT * FROM versus_stock($$
  SELECT g FROM t ORDER BY g FETCH FIRST 3 ROWS WITH TIES$$, '{16MB}');

-- The bound passes through a Merge Append to each of its sorts.
SELECT method_lines($$
  (SELECT k FROM t ORDER BY k) UNION ALL (SELECT g FROM t ORDER BY g)
  ORDER BY 1 LIMIT 5$$);

-- A generic plan learns its bound at each execution.
SET plan_cache_mode = force_generic_plan;
PREPARE first_rows(bigint) AS SELECT k FROM t ORDER BY k LIMIT $1;
EXECUTE first_rows(2);
EXECUTE first_rows(4);
SELECT method_lines('EXECUTE first_rows(2)');
SELECT method_lines('EXECUTE first_rows(NULL)');

:teardown;
