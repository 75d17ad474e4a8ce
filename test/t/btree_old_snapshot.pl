# Rows that only an old snapshot can see are indexed as stock indexes them.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use RunsortNode;
use Test::More;

my $node = start_node('old_snapshot', 'max_prepared_transactions = 1');

# While this transaction lasts, no row that is deleted can be forgotten.
$node->safe_psql('postgres',
	"BEGIN; SELECT pg_current_xact_id(); PREPARE TRANSACTION 'old'");

is( $node->safe_psql(
		'postgres', q{
CREATE TABLE t WITH (fillfactor = 50) AS SELECT i, 0 AS k FROM generate_series(1, 1000) i;
DELETE FROM t WHERE i <= 100;
INSERT INTO t SELECT i, 0 FROM generate_series(1, 100) i;
UPDATE t SET k = 1 WHERE i = 500;
SELECT same, entries FROM versus_stock('t (i)', is_unique => true);
CREATE INDEX t_k ON t (k);
SELECT indcheckxmin FROM pg_index WHERE indexrelid = 't_k'::regclass;
}),
	"t|1100\nt",
	'dead rows are indexed, and a broken HOT chain is noted');

$node->safe_psql(
	'postgres', q{
SELECT setseed(0.5);
\set tables 20
\i sql/btree_random.psql
});
is($node->safe_psql('postgres', 'SELECT count(*) FROM trials'),
	80, 'random indexes were built');
is($node->safe_psql('postgres', 'SELECT * FROM trials WHERE same IS NOT TRUE'),
	'', "and equal stock's");

done_testing();
