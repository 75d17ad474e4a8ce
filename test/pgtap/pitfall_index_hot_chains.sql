-- The index build assumes heap TIDs arrive in order, but HOT chains are reported under their root
-- TID, out of order.
\ir pitfall.psql
SELECT plan(14);

CREATE TABLE sample (id int, k int, flat int, note int) WITH (fillfactor = 40, autovacuum_enabled = off);
INSERT INTO sample SELECT g, g % 5, 1, 0 FROM generate_series(1, 40000) g;
UPDATE sample SET note = 1 WHERE id % 3 = 0;
SET maintenance_work_mem = '1MB';
BEGIN;
-- These chains are broken for the new indexes: the key differs along the chain.
UPDATE sample SET k = k + 1 WHERE id % 7 = 0;
SELECT last_line() AS before \gset
CREATE INDEX by_k ON sample (k);
SELECT ok(built_since(:before), 'by_k is built by the engine');
SELECT last_line() AS before \gset
CREATE INDEX by_k_desc ON sample (k DESC) WITH (deduplicate_items = off);
SELECT ok(built_since(:before), 'by_k_desc is built by the engine');
COMMIT;
SELECT is_sound(index) FROM unnest('{by_k,by_k_desc}'::regclass[]) index;
SET maintenance_work_mem = '64MB';
SELECT check_build('by_flat', 'sample (flat)');
SELECT last_line() AS before \gset
CREATE INDEX CONCURRENTLY by_note ON sample (note, k);
SELECT ok(built_since(:before), 'by_note is built by the engine');
SELECT is_sound('by_note');
CREATE TEMP TABLE sums AS SELECT k AS n, sum(id) FROM sample GROUP BY k;
SET enable_seqscan = off;
SELECT is((SELECT sum(id) FROM sample WHERE k = n), sum, 'a lookup of ' || n) FROM sums;

SELECT finish();
