-- Indexes of particular shapes equal stock's, page for page.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/btree_setup.psql

-- Sizes around the end of a page, of a posting list and of the writer's window.
CREATE TABLE t AS SELECT i, 0 AS zero FROM generate_series(1, 24000) i;
SELECT n, key, v.*
FROM unnest('{0, 1, 2, 132, 133, 134, 367, 368, 10980, 10981, 10982, 11348, 24000}'::int[]) n,
     unnest('{i, zero}'::text[]) key,
     versus_stock(format('t (%s) WHERE i <= %s', key, n)) v
WHERE NOT same OR entries <> n;

-- A tall tree of the largest tuples, with and without room for a TID in pivots.
CREATE TABLE wide AS
SELECT noise(i, 2692) COLLATE "C" AS s, noise(i % 3, 2692) COLLATE "C" AS few,
       noise(i % 50, 100 + i % 50 * 14) COLLATE "C" AS mixed
FROM generate_series(1, 700) i;
SELECT key, v.* FROM unnest('{s, few, mixed}'::text[]) key,
                     versus_stock(format('wide (%s)', key)) v;

-- Equal values that are stored plain, short, compressed and out of line.
CREATE TABLE stored (s text COLLATE "C");
CREATE PROCEDURE store(storage text) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE 'ALTER TABLE stored ALTER s SET STORAGE ' || storage;
  INSERT INTO stored
  SELECT repeat('ab', n) FROM unnest('{1, 63, 64, 253, 254, 1100}'::int[]) n,
                              generate_series(1, 20);
END $$;
CALL store('EXTERNAL');
CALL store('PLAIN');
SELECT * FROM versus_stock('stored (s)');
CALL store('EXTENDED');
SELECT * FROM versus_stock('stored (s)');
ALTER TABLE stored ALTER s SET STORAGE PLAIN;
SELECT * FROM versus_stock('stored (s)');

-- Columns that were dropped, that rows lack, or whose place varies.
CREATE TABLE altered (gone int8, flag bool, s text, n int2);
INSERT INTO altered SELECT i, i % 2 = 0, repeat('x', i % 200), i FROM generate_series(1, 500) i;
ALTER TABLE altered DROP gone, ADD later int DEFAULT 7, ADD later_null text;
INSERT INTO altered SELECT true, 'y', i, i, 'z' FROM generate_series(1, 500) i;
SELECT key, v.*
FROM unnest('{flag, s, n, later, later_null, "later, flag, later"}'::text[]) key,
     versus_stock(format('altered (%s)', key)) v;
CREATE TABLE grown AS SELECT i FROM generate_series(1, 500) i;
ALTER TABLE grown ADD later int DEFAULT 7;
SELECT * FROM versus_stock('grown (later)');

-- Expressions on the whole row and with expanded results; the most columns.
CREATE FUNCTION expanded(n int) RETURNS int[] IMMUTABLE LANGUAGE plpgsql AS $$
DECLARE a int[] := '{}'; BEGIN a[1] := -n; RETURN a; END $$;
SELECT * FROM versus_stock('grown ((grown.*), expanded(i))');
SELECT v.*
FROM (SELECT string_agg(format('nullif(i %% %s, 0)', n), ', ') AS keys
      FROM generate_series(1, 32) n) _,
     versus_stock(format('grown (%s)', keys)) v;

-- An operator class of the user's, which calls some unlike values equal.
CREATE FUNCTION tens_cmp(a int, b int) RETURNS int IMMUTABLE
RETURN btint4cmp(b / 10, a / 10);
CREATE OPERATOR CLASS tens_ops FOR TYPE int USING btree AS FUNCTION 1 tens_cmp;
SELECT * FROM versus_stock('grown (i tens_ops)');

-- Another access method gets its own scan, where HOT roots come out of order.
CREATE ACCESS METHOD btree_test_am TYPE TABLE HANDLER heap_tableam_handler;
CREATE TABLE other USING btree_test_am WITH (fillfactor = 50) AS
SELECT i, i % 3 AS k, 0 AS note FROM generate_series(1, 5000) i;
UPDATE other SET note = 1 WHERE i % 7 = 0;
BEGIN;
UPDATE other SET k = 9 WHERE i % 11 = 0;
DELETE FROM other WHERE i % 13 = 0;
SELECT * FROM versus_stock('other (k)');
SELECT * FROM versus_stock('other (i)', is_unique => true);
ALTER TABLE other SET (parallel_workers = 2);
SELECT same, entries FROM versus_stock('other (k)');
COMMIT;
DROP ACCESS METHOD btree_test_am CASCADE;

-- Many runs, merged from disk.
SET maintenance_work_mem = '1MB';
CREATE TABLE big AS SELECT hashint4(i) % 50000 AS k FROM generate_series(1, 200000) i;
SELECT last_line() AS before \gset
SELECT * FROM versus_stock('big (k)');
SELECT peak_memory <= 1024 * 1024 AS within_memory FROM builds_since(:before);

:teardown;
