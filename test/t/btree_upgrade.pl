# Workers that load another build of the library leave the work to the leader.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use RunsortNode;
use Test::More;

# Find the library as the server does, and run from a copy that can be replaced.
my $node = start_node('upgrade', 'max_parallel_maintenance_workers = 2');
my $libdir = $node->safe_psql('postgres',
	q{SELECT setting FROM pg_config WHERE name = 'PKGLIBDIR'});
my ($installed) = grep { -f } map { s/^\$libdir/$libdir/r . '/pg_runsort.so' }
  split /:/, $node->safe_psql('postgres', 'SHOW dynamic_library_path');
my $directory = PostgreSQL::Test::Utils::tempdir;
my $library = slurp_file($installed);
append_to_file("$directory/pg_runsort.so", $library);

$library =~ s/pg_runsort build \d/pg_runsort build x/g
  or die 'found no build id in the library';
append_to_file("$directory/other.so", $library);

$node->append_conf(
	'postgresql.conf', qq{
shared_preload_libraries = ''
session_preload_libraries = pg_runsort
dynamic_library_path = '$directory:\$libdir'
});
$node->restart;

local $ENV{LIBRARIES} = $directory;
is( $node->safe_psql(
		'postgres', q{
CREATE TABLE t WITH (parallel_workers = 2) AS
SELECT hashint4(i) AS k FROM generate_series(1, 50000) i;
\! mv "$LIBRARIES/other.so" "$LIBRARIES/pg_runsort.so"
SELECT * FROM versus_stock('t (k)');
}),
	't|50000|f',
	'the leader sorts every row');
like(
	slurp_file($node->logfile),
	qr/parallel worker takes no part in the index build/,
	'and the workers say why');

done_testing();
