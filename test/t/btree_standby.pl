# A standby needs no library to replay and use our indexes.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use RunsortNode;
use Test::More;

my $primary = start_node('primary', 'wal_consistency_checking = all',
	allows_streaming => 1);
$primary->backup('base');

my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
$standby->append_conf(
	'postgresql.conf', q{
shared_preload_libraries = ''
dynamic_library_path = '$libdir'
});
$standby->start;

is( $primary->safe_psql(
		'postgres', q{
CREATE TABLE t AS SELECT i, hashint4(i) % 100 AS k, md5(i::text) AS s
FROM generate_series(1, 30000) i;
CREATE INDEX t_k ON t (k);
CREATE UNIQUE INDEX CONCURRENTLY t_s ON t (s);
ALTER TABLE t SET (parallel_workers = 2);
CREATE INDEX t_i ON t (i DESC);
SELECT count(*) FROM builds_since(0);
}),
	3,
	'the engine built three indexes');
$primary->wait_for_catchup($standby);

is( $standby->safe_psql(
		'postgres',
		q{SELECT count(*) FROM pg_settings WHERE name LIKE 'pg\_runsort.%'}),
	0,
	'the standby has not loaded the library');

for my $index (qw(t_k t_s t_i))
{
	my $check = "SELECT pages('$index') FROM bt_index_check('$index', true)";
	is( $standby->safe_psql('postgres', $check),
		$primary->safe_psql('postgres', $check),
		"$index is sound and the same on the standby");
}

is( $standby->safe_psql(
		'postgres',
		q{SET enable_seqscan = off; SELECT i FROM t WHERE s = md5('12345')}),
	12345,
	'and answers a query');

done_testing();
