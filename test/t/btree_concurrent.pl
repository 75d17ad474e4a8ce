# Concurrent builds give a right index while pgbench writes to the table.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use RunsortNode;
use Test::More;

my $node = start_node('writers', 'max_parallel_maintenance_workers = 2');
$node->safe_psql(
	'postgres', q{
CREATE TABLE t (id int, k int, note int) WITH (fillfactor = 70);
INSERT INTO t SELECT i, i % 100, 0 FROM generate_series(1, 10000) i;
CREATE INDEX ON t (id);
CREATE TABLE builds (rows bigint);
CREATE SEQUENCE ids START 10001;
});

# One client at a time builds; the others go on writing.  A row that a build saw
# twice would be a duplicate in the unique index.
$node->pgbench(
	'--no-vacuum --client=4 --transactions=300 --random-seed=1',
	0,
	[qr/actually processed: 1200\/1200/],
	[qr/^pgbench: setting random seed to 1\n$/],
	'builds under writers',
	{
		'btree_write@10' => q{
\set id random(1, 10000)
BEGIN;
UPDATE t SET note = note + 1 WHERE id = :id;
\set action random(1, 4)
\if :action = 1
UPDATE t SET k = k + 1 WHERE id = :id;
\elif :action = 2
DELETE FROM t WHERE id = :id;
\endif
INSERT INTO t VALUES (nextval('ids'), :id % 100, 0);
\sleep 2 ms
\if :action = 3
ROLLBACK;
\else
COMMIT;
\endif
},
		'btree_build@2' => q{
SELECT pg_try_advisory_lock(1)::int AS locked, last_line() AS before \gset
\if :locked
\set workers random(0, 1) * 2
ALTER TABLE t SET (parallel_workers = :workers);
CREATE UNIQUE INDEX CONCURRENTLY t_id ON t (id);
CREATE INDEX CONCURRENTLY t_k ON t ((k + 1)) WHERE id % 5 > 0;
SELECT bt_index_parent_check('t_id', true), bt_index_parent_check('t_k', true);
REINDEX INDEX CONCURRENTLY t_k;
SELECT bt_index_parent_check('t_k', true);
DROP INDEX CONCURRENTLY t_id;
DROP INDEX CONCURRENTLY t_k;
INSERT INTO builds SELECT rows FROM builds_since(:before);
SELECT pg_advisory_unlock(1);
\endif
},
	});

is( $node->safe_psql(
		'postgres',
		'SELECT count(*) >= 3 AND count(*) % 3 = 0 AND min(rows) > 7000 FROM builds'),
	't',
	'the engine built them');

done_testing();
