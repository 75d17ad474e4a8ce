-- A build fails when and as stock's does.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/btree_setup.psql

\pset format unaligned

-- One duplicate, first and last in the table: in one run, across runs, across
-- a merge from disk, and across workers.
CREATE TABLE t WITH (parallel_workers = 0) AS
SELECT i * 7919 % 150001 AS k FROM generate_series(1, 150000) i;
INSERT INTO t VALUES (7919);
\set try 'SELECT * FROM error_versus_stock(''CREATE UNIQUE INDEX u ON t (k)'')'
:try;
SET pg_runsort.run_size = '64kB';
:try;
RESET pg_runsort.run_size;
SET maintenance_work_mem = '1MB';
:try;
SELECT * FROM versus_stock('t (k) WHERE k <> 7919', is_unique => true);
ALTER TABLE t SET (parallel_workers = 2);
:try;
RESET maintenance_work_mem;

-- A failed build leaves no index, or an invalid and empty one if it was concurrent.
CREATE UNIQUE INDEX plain ON t (k);
CREATE UNIQUE INDEX CONCURRENTLY concurrent ON t (k);
SELECT indexrelid::regclass, indisvalid, indisready, pg_relation_size(indexrelid) AS size
FROM pg_index WHERE indrelid = 't'::regclass;
ALTER TABLE t SET (parallel_workers = 0);
CREATE UNIQUE INDEX CONCURRENTLY late ON t ((-k));
SELECT pg_relation_size('late');
ALTER TABLE t SET (parallel_workers = 2);
SELECT count(*) AS temporary_files FROM pg_ls_tmpdir();

-- Wherever in the order the pair lies, and so at every edge of a batch or page.
CREATE TABLE small AS SELECT i FROM generate_series(1, 1100) i;
SELECT count(*)
FROM generate_series(2, 1100) n,
     error_of(format('CREATE UNIQUE INDEX ON small ((i - (i = %s)::int))', n), true)
WHERE detail LIKE format('%%=(%s) is duplicated.', n - 1);

-- Dead rows are no duplicates, but hide none.
CREATE TABLE dead (k int, doomed bool);
INSERT INTO dead SELECT 1, i BETWEEN 2 AND 999 FROM generate_series(1, 1000) i;
BEGIN;
DELETE FROM dead WHERE doomed;
SELECT * FROM error_versus_stock('CREATE UNIQUE INDEX u ON dead (k)');
DELETE FROM dead WHERE ctid = '(0,1)';
SELECT * FROM versus_stock('dead (k)', is_unique => true);
COMMIT;

-- Equal values with different bytes.  Stock may name either spelling.
CREATE FUNCTION refusals(a text, b text, type text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  command text := format(
    'CREATE TABLE two (v %s); INSERT INTO two VALUES (%L), (%L); CREATE UNIQUE INDEX u ON two (v)',
    type, a, b);
BEGIN
  RETURN (error_of(command, true)).rest[1] || ' ' || (error_of(command, false)).rest[1];
END $$;
SELECT refusals('1.0', '1.00', 'numeric'), refusals('0', '-0', 'float8'),
       refusals('NaN', '-NaN', 'float4'), refusals('a', 'a ', 'bpchar'),
       refusals('1 day', '24 hours', 'interval'), refusals('{1.0}', '{1}', 'numeric[]');
SELECT refusals('a', 'A', 'text') AS accepted;
DO $$
BEGIN
  IF EXISTS (SELECT FROM pg_collation WHERE collname = 'und-x-icu') THEN
    CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
    ASSERT refusals('a', 'A', 'text COLLATE caseless') = '23505 23505';
  END IF;
END $$;

-- NULLs, included columns, and a key stored both compressed and not.
CREATE TABLE mixed (a int, b name, c text, s text);
ALTER TABLE mixed ALTER s SET STORAGE PLAIN;
INSERT INTO mixed VALUES (NULL, 'x', 'one', repeat('s', 2600));
ALTER TABLE mixed ALTER s SET STORAGE EXTENDED;
INSERT INTO mixed VALUES (NULL, 'x', 'two', repeat('s', 2600));
ALTER TABLE mixed ALTER s SET STORAGE PLAIN;
SELECT same, message, left(detail, 40) AS detail
FROM unnest('{"(a, b)", "(a, b) NULLS NOT DISTINCT", "(a, c) NULLS NOT DISTINCT",
              "(b) INCLUDE (c)", (s)}'::text[]) keys,
     error_versus_stock('CREATE UNIQUE INDEX u ON mixed ' || keys);
SELECT * FROM error_versus_stock('ALTER TABLE mixed ADD UNIQUE (b) DEFERRABLE');

-- The key stays hidden from an owner who may not read it.
CREATE ROLE regress_btree_reader;
GRANT ALL ON SCHEMA btree_test TO regress_btree_reader;
ALTER TABLE mixed OWNER TO regress_btree_reader,
  ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
SELECT * FROM error_versus_stock('CREATE UNIQUE INDEX u ON mixed (b)');
DROP OWNED BY regress_btree_reader;
DROP ROLE regress_btree_reader;

-- Too large for a btree, for any index, and only by the sum of its columns.
-- A duplicate comes before the first of these errors, and after the second.
CREATE TABLE large (id int, s text COLLATE "C");
INSERT INTO large VALUES (1, noise(1, 2693)), (2, noise(2, 9000)), (3, 'zzz'), (3, 'zzz');
SELECT v.*
FROM unnest(ARRAY['INDEX u ON large (s) WHERE id <> 2',
                  'UNIQUE INDEX u ON large (s) WHERE id = 1',
                  'UNIQUE INDEX u ON large (s) WHERE id <> 2',
                  'UNIQUE INDEX u ON large (s)',
                  'INDEX u ON large (' || repeat('left(s, 500), ', 20) || 'id) WHERE id = 1']) i,
     error_versus_stock('CREATE ' || i) v;

-- An error in an expression, whichever process meets it.
SELECT * FROM error_versus_stock('CREATE INDEX ON t ((1 / (k - 75000)))');

:teardown;
