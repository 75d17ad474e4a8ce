-- percentile_cont, percentile_disc and mode.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/executor_setup.psql

-- Each alone, and so reading its rows once.
SELECT call, v.*
FROM unnest(ARRAY[
       'percentile_cont(0.37) WITHIN GROUP (ORDER BY k / 7.0)',
       'percentile_cont(0.37) WITHIN GROUP (ORDER BY k * interval ''1 h'')',
       'percentile_disc(0.37) WITHIN GROUP (ORDER BY s DESC)',
       'mode() WITHIN GROUP (ORDER BY left(s, 3))',
       'mode() WITHIN GROUP (ORDER BY k / 2 DESC)']) call,
     versus_stock(format('SELECT %s FROM t', call)) v;

-- Arrays: out of order, repeated, within one pair of rows, and at every row.
SELECT count(*), bool_and(same) AS same, sum(sorts) AS sorts
FROM unnest(ARRAY['{1,0,0.5,NULL,0.5,0.50001,0.49999,0.5001}', '{}', '{NULL}',
                  '[0:1][5:6]={{0.9,0.1},{NULL,0.3}}',
                  (SELECT array_agg(i / 25000.0)::text
                   FROM generate_series(0, 25000) i)]) fractions,
     unnest(ARRAY['cont(%L::float8[]) WITHIN GROUP (ORDER BY sqrt(k))',
                  'cont(%L::float8[]) WITHIN GROUP (ORDER BY k * interval ''1 d'')',
                  'disc(%L::float8[]) WITHIN GROUP (ORDER BY s)']) call,
     versus_stock(format('SELECT percentile_' || call || ' FROM t', fractions));

-- With the same input they share one sort.
SELECT * FROM versus_stock($$
  SELECT percentile_disc(0.9) WITHIN GROUP (ORDER BY s),
         mode() WITHIN GROUP (ORDER BY s),
         percentile_disc('{0.2,0.1}'::float8[]) WITHIN GROUP (ORDER BY s)
  FROM t$$);

-- Groups, with a fraction of their own, a filter and a rollup; and rescans.
SELECT * FROM versus_stock($$
  SELECT g, percentile_cont(g / 49.0) WITHIN GROUP (ORDER BY k),
         mode() WITHIN GROUP (ORDER BY k % 9) FILTER (WHERE g % 2 = 0)
  FROM t GROUP BY ROLLUP (g)$$, '{64kB}');
SELECT * FROM versus_stock($$
  SELECT (SELECT percentile_disc(i / 50.0) WITHIN GROUP (ORDER BY s)
          FROM t WHERE g < i)
  FROM unnest('{50,0,20}'::int[]) i$$);

-- NULLs are ignored, and may leave a group empty.
SELECT g, percentile_cont(0.5) WITHIN GROUP (ORDER BY x) AS cont,
       percentile_disc('{0,1}'::float8[]) WITHIN GROUP (ORDER BY x) AS disc,
       percentile_disc(NULL::float8) WITHIN GROUP (ORDER BY x) AS of_null,
       mode() WITHIN GROUP (ORDER BY x)
FROM (VALUES (1, NULL::float8), (2, 7), (3, 1), (3, NULL), (3, NULL), (3, 2),
             (4, 'Infinity'), (4, 'Infinity'), (5, 'NaN'), (5, 0), (5, '-NaN'))
     v (g, x)
GROUP BY g ORDER BY g;

-- The mode is the first of the most frequent values, as it was first written.
SELECT mode() WITHIN GROUP (ORDER BY n), mode() WITHIN GROUP (ORDER BY n DESC)
FROM (VALUES (2.0), (1.00), (3), (2), (1.0)) v (n);

-- A bad fraction is an error, with rows or without.
SELECT percentile_cont(1.5) WITHIN GROUP (ORDER BY k) FROM t;
SELECT percentile_disc('{0.5,NaN}'::float8[]) WITHIN GROUP (ORDER BY k) FROM t;
SELECT percentile_disc(-1) WITHIN GROUP (ORDER BY k) FROM t WHERE k < 0;

-- Hypothetical-set aggregates are left to core, beside those that are not.
\set query 'SELECT rank(5) WITHIN GROUP (ORDER BY g), mode() WITHIN GROUP (ORDER BY g) FROM t'
:query;
SET pg_runsort.require = off;
SELECT last_line() AS before \gset
:query;
SELECT kind, rows, left_to_core FROM pg_runsort_history WHERE id > :before;

:teardown;
