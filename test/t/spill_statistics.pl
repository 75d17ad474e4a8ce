# A spill shows wherever PostgreSQL reports one.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use RunsortNode;
use Test::More;

my $node = start_node(
	'statistics', q{
shared_preload_libraries = 'pg_runsort, pg_stat_statements'
pg_stat_statements.track = all
log_temp_files = 0
});
$node->safe_psql(
	'postgres', q{
CREATE EXTENSION pg_stat_statements;
CREATE TABLE t AS SELECT md5(i::text) COLLATE "C" AS s FROM generate_series(1, 20000) i;
SELECT pg_stat_reset()});

my $offset = -s $node->logfile;
my ($bytes, $written, $read) = split /\|/, $node->safe_psql(
	'postgres', q{
SET work_mem = '256kB';
SELECT s FROM t ORDER BY s OFFSET 20000;
SELECT temp_bytes, bytes_written / 8192, bytes_read / 8192
FROM pg_runsort_history WHERE rows = 20000});
cmp_ok($bytes, '>', 0, 'the engine spills');

like(
	slurp_file($node->logfile, $offset),
	qr/temporary file: .* size $bytes$/m,
	'log_temp_files');
ok( $node->poll_query_until(
		'postgres', qq{
SELECT temp_bytes = $bytes FROM pg_stat_database WHERE datname = 'postgres'}),
	'pg_stat_database');
is( $node->safe_psql(
		'postgres', qq{
SELECT temp_blks_written >= $written AND temp_blks_read >= $read
FROM pg_stat_statements WHERE query LIKE 'SELECT s FROM t %'}),
	't',
	'pg_stat_statements');
like(
	$node->safe_psql(
		'postgres', q{
SET work_mem = '256kB';
EXPLAIN (ANALYZE, BUFFERS) SELECT s FROM t ORDER BY s}),
	qr/temp read=[1-9]\d* written=[1-9]/,
	'EXPLAIN (BUFFERS)');

done_testing();
