-- Rows of every shape, handed to every kind of parent.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/executor_setup.psql

-- No rows, one row, one column, and a column that is repeated or not returned.
SELECT * FROM versus_stock('SELECT * FROM t WHERE k < 0 ORDER BY k', '{64kB}');
SELECT * FROM versus_stock('SELECT * FROM t WHERE k < 2 ORDER BY s', '{64kB}');
SELECT * FROM versus_stock('SELECT s FROM t ORDER BY s');
SELECT * FROM versus_stock('SELECT s, k, s AS s2, k AS k2 FROM t ORDER BY 3, 2');
SELECT * FROM versus_stock('SELECT FROM t ORDER BY s');
SELECT * FROM versus_stock($$
  SELECT * FROM t ORDER BY s COLLATE "POSIX" DESC, s, k$$);

-- Values that the child holds in an expanded, toasted or missing form.
CREATE FUNCTION expanded(n int) RETURNS int[] LANGUAGE plpgsql AS $$
DECLARE a int[] := '{}'; BEGIN a[1] := n; a[2] := -n; RETURN a; END $$;
SELECT * FROM versus_stock('SELECT expanded(k), t FROM t ORDER BY 1');
CREATE TABLE altered (gone int, k int, big text);
ALTER TABLE altered ALTER big SET STORAGE EXTERNAL;
INSERT INTO altered SELECT 0, k, repeat(s, 200) FROM t WHERE g = 0;
ALTER TABLE altered DROP gone, ADD added text DEFAULT 'missing';
SELECT * FROM versus_stock('SELECT * FROM altered ORDER BY k', '{16MB}');

-- Parents that make the result slot form a tuple, for all rows or only some.
SET enable_hashagg = off;
SELECT * FROM versus_stock('SELECT DISTINCT ON (g) * FROM t ORDER BY g, s');
SELECT * FROM versus_stock('SELECT g, min(s), sum(k) FROM t GROUP BY g');
SELECT * FROM versus_stock('SELECT k, lag(s) OVER (ORDER BY s) FROM t');
SELECT * FROM versus_stock($$
  WITH c AS MATERIALIZED (SELECT * FROM t ORDER BY s) TABLE c$$);
BEGIN;
SELECT * FROM versus_stock('SELECT * FROM t ORDER BY s FOR UPDATE');
ROLLBACK;
CREATE TABLE copied AS SELECT * FROM t ORDER BY s;
INSERT INTO copied SELECT * FROM t ORDER BY k;
SELECT rows_of('TABLE copied') = stock_rows_of('TABLE t ORDER BY s') ||
                                 stock_rows_of('TABLE t ORDER BY k') AS same;

-- A sort inside the input of another.
CREATE FUNCTION smallest(n int) RETURNS int LANGUAGE sql
AS 'SELECT x FROM unnest(ARRAY[n, -n, 0]) x ORDER BY x LIMIT 1';
SELECT * FROM versus_stock($$
  SELECT smallest(k) FROM t WHERE g = 1 AND k < 1000 ORDER BY 1$$, '{16MB}');

:teardown;
