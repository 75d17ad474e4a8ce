# Workers that load another build of the library leave the work to the leader.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use RunsortNode;
use Test::More;

# Any change to the sources makes another build.
my $other = build_variant([ 'src/pg_runsort.c', "\n", "\n\n" ]);
my $directory = PostgreSQL::Test::Utils::tempdir;
system_or_bail('cp', 'pg_runsort.so', $directory);

my $node = start_node('upgrade', 'max_parallel_maintenance_workers = 2');
$node->append_conf(
	'postgresql.conf', qq{
shared_preload_libraries = ''
session_preload_libraries = pg_runsort
dynamic_library_path = '$directory:\$libdir'
});
$node->restart;

local $ENV{LIBRARIES} = $directory;
local $ENV{OTHER} = $other;
is( $node->safe_psql(
		'postgres', q{
CREATE TABLE t WITH (parallel_workers = 2) AS
SELECT hashint4(i) AS k FROM generate_series(1, 50000) i;
\! mv "$OTHER/pg_runsort.so" "$LIBRARIES"
SELECT * FROM versus_stock('t (k)');
}),
	't|50000|f',
	'the leader sorts every row');
like(
	slurp_file($node->logfile),
	qr/parallel worker takes no part in the index build/,
	'and the workers say why');

done_testing();
