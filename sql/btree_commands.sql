-- Every command that builds a btree does so on the engine.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/btree_setup.psql

CREATE TABLE t AS SELECT i, -i AS j, i % 10 AS k FROM generate_series(1, 1000) i;
CREATE UNLOGGED TABLE unlogged AS TABLE t;
CREATE TEMP TABLE temporary AS TABLE t;
CREATE TABLE parted (LIKE t) PARTITION BY RANGE (i);
CREATE TABLE low PARTITION OF parted FOR VALUES FROM (1) TO (401);
CREATE TABLE high PARTITION OF parted FOR VALUES FROM (401) TO (1001);
INSERT INTO parted TABLE t;
CREATE MATERIALIZED VIEW matview AS TABLE parted;

-- The rows of each build since the last call, and whether all indexes are sound.
CREATE FUNCTION built(OUT rows bigint[], OUT sound bool) LANGUAGE plpgsql AS $$
BEGIN
  rows := ARRAY(SELECT b.rows FROM builds_since(current_setting('test.line')::bigint) b);
  SELECT bool_and(bt_index_parent_check(indexrelid, true) IS NOT NULL) INTO sound
  FROM pg_index JOIN pg_class c ON c.oid = indexrelid
  WHERE relnamespace IN ('btree_test'::regnamespace, pg_my_temp_schema())
    AND relkind = 'i' AND relam = (SELECT oid FROM pg_am WHERE amname = 'btree');
  PERFORM set_config('test.line', last_line()::text, false);
END $$;
SET test.line = 0;

CREATE TABLE commands (n serial, command text);
INSERT INTO commands (command) VALUES
  ('CREATE INDEX t_k ON t (k)'),
  ('CREATE UNIQUE INDEX CONCURRENTLY t_j ON t (j) WHERE k > 0'),
  ('REINDEX INDEX t_k'),
  ('REINDEX INDEX CONCURRENTLY t_k'),
  ('REINDEX TABLE t'),
  ('REINDEX TABLE CONCURRENTLY t'),
  ('VACUUM FULL t'),
  ('CLUSTER t USING t_k'),
  ('ALTER TABLE t ALTER k TYPE int8'),
  ('ALTER TABLE t SET UNLOGGED'),
  ('ALTER TABLE t SET LOGGED'),
  ('ALTER TABLE t ADD CONSTRAINT a PRIMARY KEY (i), ADD CONSTRAINT b UNIQUE (j)'),
  ('ALTER TABLE t ADD CONSTRAINT c EXCLUDE USING btree (i WITH =)'),
  ('CREATE INDEX unlogged_k ON unlogged (k)'),
  ('CREATE INDEX temporary_k ON temporary (k)'),
  ('CREATE INDEX parted_k ON parted (k)'),
  ('REINDEX INDEX CONCURRENTLY parted_k'),
  ('CREATE INDEX matview_k ON matview (k)'),
  ('REFRESH MATERIALIZED VIEW matview'),
  ('TRUNCATE unlogged'),
  ('CREATE TABLE keyed (i int PRIMARY KEY)');

-- Some of these can run in no function.
\set run 'SELECT command, format(''SELECT %L, * FROM built()'', command) FROM commands ORDER BY n'
\pset format unaligned
\pset tuples_only on
\set ECHO none
:run \gexec
\set ECHO all
DROP INDEX t_k, t_j, unlogged_k, temporary_k, parted_k, matview_k;
DROP TABLE keyed;
ALTER TABLE t DROP CONSTRAINT a, DROP CONSTRAINT b, DROP CONSTRAINT c, ALTER k TYPE int4;
INSERT INTO unlogged TABLE t;

-- With no workers allowed the planner skips its hook, unless we help it.
SET max_parallel_maintenance_workers = 0;
\set ECHO none
:run \gexec
\set ECHO all
\pset format aligned
\pset tuples_only off

-- No worker runs then, and the setting is the same afterwards, error or not.
ALTER TABLE low SET (parallel_workers = 2);
SET client_min_messages = debug1;
CREATE INDEX ON low (j);
SET client_min_messages = warning;
CREATE UNIQUE INDEX ON low ((i * 0));
SHOW max_parallel_maintenance_workers;
RESET max_parallel_maintenance_workers;
SELECT * FROM built();

-- Core's scan serves a serializable concurrent build.
SET default_transaction_isolation = serializable;
CREATE INDEX CONCURRENTLY ON high (j);
RESET default_transaction_isolation;
SELECT * FROM built();

-- Our place in the relcache entry survives invalidations, where the server can
-- be made to raise them all the time.
SELECT least(max_val::int, 1) AS discard FROM pg_settings
WHERE name = 'debug_discard_caches' \gset
SET debug_discard_caches = :discard;
CREATE INDEX CONCURRENTLY ON high (i);
RESET debug_discard_caches;
SELECT * FROM built();

-- VACUUM FULL does not check uniqueness, and so deduplicates NULLs as core does.
CREATE TABLE nulls AS SELECT NULL::int AS n FROM generate_series(1, 3000);
CREATE UNIQUE INDEX nulls_n ON nulls (n);
SELECT pages('nulls_n') AS checked \gset
VACUUM FULL nulls;
SELECT rows, pages('nulls_n') AS ours FROM built() \gset
SET pg_runsort.enabled = off;
VACUUM FULL nulls;
RESET pg_runsort.enabled;
SELECT :'rows' AS rows, pages('nulls_n') = :'ours' AS same, :'ours' <> :'checked' AS merged;

-- Left alone: catalogs, other access methods, and everything when switched off.
REINDEX TABLE pg_am;
CREATE INDEX ON t USING hash (i);
SET pg_runsort.index_builds = off;
CREATE INDEX ON t (i);
RESET pg_runsort.index_builds;
SELECT * FROM built();

-- A build is in the history of whoever issued it, not of the table's owner.
CREATE ROLE regress_btree_owner;
GRANT ALL ON SCHEMA btree_test TO regress_btree_owner;
ALTER TABLE keyed OWNER TO regress_btree_owner;
CREATE FUNCTION build_as_definer() RETURNS void SECURITY DEFINER LANGUAGE sql
AS 'CREATE INDEX ON keyed (i)';
CREATE INDEX ON keyed (i);
SET ROLE regress_btree_owner;
DO $$ BEGIN PERFORM build_as_definer(); END $$;
SELECT count(*) FROM builds_since(0);
CREATE INDEX ON keyed (i);
SELECT count(*) FROM builds_since(0);
RESET ROLE;
SELECT * FROM built();
DROP OWNED BY regress_btree_owner;
DROP ROLE regress_btree_owner;

:teardown;
