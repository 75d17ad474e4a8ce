-- Beside other extensions, which test/full preloads in either order.
\ir setup.psql
SELECT plan(9);

CREATE EXTENSION amcheck;
CREATE EXTENSION hypopg;
CREATE EXTENSION pg_repack;
CREATE EXTENSION pg_stat_statements;
CREATE EXTENSION postgis;
CREATE EXTENSION postgres_fdw;

CREATE TABLE t AS
SELECT g AS id, hashint4(g) AS k, ST_Point(hashint4(g) % 180, hashint4(-g) % 90) AS place
FROM generate_series(1, 30000) g;
ALTER TABLE t ADD PRIMARY KEY (id);
SET work_mem = '64kB';

SET auto_explain.log_min_duration = 0;
SET auto_explain.log_analyze = on;
SELECT id, k FROM t ORDER BY k OFFSET 30000;
RESET auto_explain.log_min_duration;
\getenv log RUNSORT_LOG
SELECT ok(pg_read_file(:'log') ~ ('external merge  Disk: ' || (temp_bytes + 1023) / 1024), 'auto_explain')
FROM latest;
SELECT ok(temp_blks_written > 0, 'pg_stat_statements')
FROM pg_stat_statements WHERE query LIKE 'SELECT id, k FROM t ORDER BY k%';

SELECT is_as_stock('SELECT * FROM t ORDER BY place, id', 'PostGIS: a sort');
CREATE INDEX by_place ON t (place);
SELECT ok(kind = 'index' AND bt_index_parent_check('by_place', true) IS NOT NULL, 'PostGIS: a btree')
FROM latest;

SELECT indexname FROM hypopg_create_index('CREATE INDEX ON t (k)') \gset
\set plan `psql -XAtq -c "SELECT hypopg_create_index('CREATE INDEX ON t (k)')" -c "EXPLAIN SELECT * FROM t WHERE k = 1"`
SELECT ok(:'plan' ~ 'Index Scan.*<[0-9]+>', 'hypopg: a plan');
CREATE INDEX by_k ON t (k);
SELECT ok(kind = 'index' AND rows = 30000, 'hypopg: a real build beside it') FROM latest;

\setenv PGOPTIONS '-c pg_runsort.require=on'
\set repacked `pg_repack --elevel=WARNING --table t --order-by k && echo true`
SELECT ok(:repacked AND ARRAY(SELECT k FROM t) = ARRAY(SELECT k FROM t ORDER BY k + 0)
          AND bt_index_parent_check('by_k', true) IS NOT NULL, 'pg_repack');

-- Two shards, each reached over a connection of its own, sort their own rows.
CREATE TABLE sharded (id int, k int) PARTITION BY HASH (id);
SELECT format(template, n, current_setting('unix_socket_directories'))
FROM generate_series(0, 1) n, unnest(ARRAY[
  'CREATE TABLE shard%s (id int, k int)',
  $$CREATE SERVER server%s FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host %L, dbname 'postgres',
    options '-c work_mem=64kB -c pg_runsort.require=on -c pg_runsort.log_min_duration=0')$$,
  'CREATE USER MAPPING FOR CURRENT_USER SERVER server%s',
  $$CREATE FOREIGN TABLE part%s PARTITION OF sharded FOR VALUES WITH (MODULUS 2, REMAINDER %1$s)
    SERVER server%1$s OPTIONS (table_name 'shard%1$s', batch_size '1000')$$]) template \gexec
INSERT INTO sharded SELECT id, k FROM t;
SET enable_sort = off;
SELECT ok(digest('SELECT * FROM sharded ORDER BY k, id') =
          stock_digest('SELECT id, k FROM t ORDER BY k, id'), 'postgres_fdw: the rows');
SELECT ok(bool_and(pg_read_file(:'log') ~ format('sort finished: .* rows=%s ', rows)),
          'postgres_fdw: each shard sorted on the engine')
FROM (SELECT count(*) FROM shard0 UNION ALL SELECT count(*) FROM shard1) c(rows);

CALL finish_or_fail();
