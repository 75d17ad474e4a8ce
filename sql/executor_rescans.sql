-- A rescanned Sort sorts again exactly when core's would.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/executor_setup.psql

SET enable_material = off;
SET enable_memoize = off;

-- A changed parameter: a new sort, after reading all, some or none of the last.
SELECT * FROM versus_stock($$
  SELECT * FROM unnest('{3,0,50,1}'::int[]) n,
  LATERAL (SELECT * FROM t WHERE g < n ORDER BY s) x$$);
SELECT * FROM versus_stock($$
  SELECT n, EXISTS (SELECT FROM (SELECT * FROM t WHERE g < n ORDER BY s) x
                    WHERE random() >= 0 AND k % 7 = 0)
  FROM unnest('{50,0,50,1}'::int[]) n$$);

-- No change, under a nested loop: one sort, rewound.
SELECT * FROM versus_stock($$
  SELECT * FROM generate_series(1, 4) n
  LEFT JOIN (SELECT * FROM t ORDER BY s) x ON k % 100 > n * 20$$);

-- No change and no random access: the child must be read again.
SELECT * FROM versus_stock($$
  SELECT * FROM generate_series(1, 4) n,
  LATERAL (SELECT n AS m, * FROM (SELECT * FROM t ORDER BY s OFFSET 0) x
           WHERE k % 100 = n OFFSET 0) y$$);

-- A bound that grows, shrinks, goes away, overflows, and skips a fetch.
SELECT * FROM versus_stock($$
  SELECT * FROM unnest('{2,5,5,1,NULL,0,0,3,9223372036854775807,2}'::int8[]) n,
  LATERAL (SELECT * FROM t ORDER BY s LIMIT n OFFSET 1) x$$);

-- With random access, only a changed bound or parameter prevents a rewind.
SELECT * FROM versus_stock($$
  SELECT ARRAY(SELECT k FROM generate_series(1, 2) m
               LEFT JOIN (SELECT * FROM t ORDER BY s LIMIT n) x ON k > m)
  FROM unnest('{2,2,5,NULL,NULL,1}'::int[]) n$$);
SELECT * FROM versus_stock($$
  SELECT ARRAY(SELECT k FROM generate_series(1, 2) m
               LEFT JOIN (SELECT * FROM t WHERE g < n ORDER BY s) x ON k > m)
  FROM unnest('{50,1,0}'::int[]) n$$);

-- A parameter changes during a rescan that no fetch follows.
SELECT * FROM versus_stock($$
  SELECT * FROM generate_series(1, 3) a,
  LATERAL (SELECT * FROM unnest('{0,2,0,0,3}'::int[]) b,
           LATERAL (SELECT * FROM t WHERE g = a ORDER BY s LIMIT b) x
           OFFSET 0) y$$, '{16MB}');

-- The parameter comes from an InitPlan, or from a recursive query's work table.
SELECT * FROM versus_stock($$
  SELECT n, ARRAY(SELECT k FROM t WHERE g = (SELECT n + 1) ORDER BY s)
  FROM generate_series(1, 3) n$$, '{16MB}');
SELECT * FROM versus_stock($$
  WITH RECURSIVE r(n) AS (
    VALUES (1) UNION ALL
    (SELECT n * 2 + d FROM r, generate_series(0, 1) d WHERE n < 16
     ORDER BY 1 DESC))
  TABLE r$$, '{16MB}');

-- Subplans in a VALUES list.
SELECT * FROM versus_stock($$
  SELECT * FROM generate_series(1, 3) n,
  LATERAL (VALUES ((SELECT k FROM t WHERE g = n ORDER BY s LIMIT 1)), (0)) v$$,
  '{16MB}');

-- Each sort goes to the engine or to core, as the setting stands when it starts.
CREATE VIEW switching AS
SELECT n, set_config('pg_runsort.enabled', engine::text, true)
FROM unnest('{t,f,f,t,t,f,t}'::bool[]) WITH ORDINALITY AS u (engine, n);
SELECT last_line() AS before \gset
SELECT n, x.* FROM switching,
LATERAL (SELECT k, s FROM t WHERE g = n ORDER BY s LIMIT 1) x;
SELECT loops, rows, left_to_core FROM pg_runsort_history WHERE id > :before;

-- Rows that are only rewound stay with whoever sorted them.
SELECT last_line() AS before \gset
SELECT count(k) FROM switching
LEFT JOIN (SELECT * FROM t ORDER BY s) x ON k > n;
SELECT loops, rows FROM pg_runsort_history WHERE id > :before;

:teardown;
