# Workers that load another build of the library send a Gather Merge tuples.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use RunsortNode;
use Test::More;

# Any change to the sources makes another build.
my $other = build_variant([ 'src/pg_runsort.c', "\n", "\n\n" ]);
my $directory = PostgreSQL::Test::Utils::tempdir;
system_or_bail('cp', 'pg_runsort.so', $directory);

my $node = start_node('gather_upgrade', '');
$node->append_conf(
	'postgresql.conf', qq{
shared_preload_libraries = ''
session_preload_libraries = pg_runsort
dynamic_library_path = '$directory:\$libdir'
max_parallel_workers_per_gather = 2
parallel_setup_cost = 0
parallel_tuple_cost = 0
work_mem = 64kB
});
$node->restart;

my $digest = q{
SELECT md5(string_agg(q::text, '')) FROM (SELECT * FROM t ORDER BY g, k) q;};
my $stock = $node->safe_psql(
	'postgres', qq{
CREATE TABLE t WITH (parallel_workers = 2) AS
SELECT i * 7919 % 50021 AS k, nullif(i % 7, 0) AS g, md5(i::text) AS s
FROM generate_series(1, 50000) i;
ANALYZE t;
SET pg_runsort.enabled = off;
$digest});

# With memory enough, the leader merges only if it is sent runs.
my $line = q{
SELECT rows, merge_passes > 0 FROM pg_runsort_history WHERE id = last_line();};
local $ENV{LIBRARIES} = $directory;
local $ENV{OTHER} = $other;
my @results = split /\n/, $node->safe_psql(
	'postgres', qq{
SET parallel_leader_participation = off;
SET work_mem = '64MB';
$digest $line
\\! mv "\$OTHER/pg_runsort.so" "\$LIBRARIES"
$digest $line
RESET parallel_leader_participation;
RESET work_mem;
$digest $line});

is_deeply([ splice @results, 0, 2 ],
	[ $stock, '50000|t' ], 'workers of the same build send runs');
is_deeply([ splice @results, 0, 2 ],
	[ $stock, '50000|f' ], 'the leader sorts the tuples of another build');
is_deeply(\@results, [ $stock, '50000|t' ], 'and does so along with its own');

done_testing();
