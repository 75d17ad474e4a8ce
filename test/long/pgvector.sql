-- Beside pgvector, which test/full installs in :prefix and preloads in either order.
\ir setup.psql
SELECT plan(4);

SELECT set_config(name, current_setting(name) || ':' || :'prefix' || folder, false)
FROM (VALUES ('dynamic_library_path', '/lib'), ('extension_control_path', '/share')) s(name, folder) \g /dev/null
CREATE EXTENSION amcheck;
CREATE EXTENSION vector;

CREATE TABLE t AS
SELECT g AS id, ARRAY[hashint4(g) % 9, hashint4(-g) % 99, g]::vector(3) AS v FROM generate_series(1, 5000) g;
SET work_mem = '64kB';
\set nearest 'SELECT id FROM t ORDER BY v <-> ''[1,2,3]'''

SELECT is_as_stock('SELECT * FROM t ORDER BY v', 'pgvector: a sort');
SELECT is_as_stock(:'nearest' || ', id LIMIT 20', 'pgvector: nearest neighbours');
CREATE INDEX by_v ON t (v);
SELECT ok(kind = 'index' AND bt_index_parent_check('by_v', true) IS NOT NULL, 'pgvector: a btree')
FROM latest;

(:nearest LIMIT 1) \gset
CREATE INDEX ON t USING ivfflat (v vector_l2_ops) WITH (lists = 2);
SET ivfflat.probes = 2;
SET enable_seqscan = off;
SELECT ok((:nearest LIMIT 1) = :id, 'pgvector: its own index, which sorts as it builds');

CALL finish_or_fail();
