# New connections load the library, also in copies of the database.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use RunsortActivation;
use Test::More;

my $node = start_plain_node('autoload');
my $triggers = has_login_triggers($node);
my $method = $triggers ? 'login trigger' : 'session_preload_libraries';
my $advice = qr/WARNING.*HINT:  Run "SELECT pg_runsort_autoload\(true\)"/s;

# Returns what CREATE EXTENSION said.
sub create_extension
{
	my ($database, $preparation) = @_;

	$node->safe_psql('postgres',
		"CREATE DATABASE $database; " . ($preparation // ''));
	my ($status, undef, $messages) =
	  $node->psql($database, 'CREATE EXTENSION pg_runsort');
	die $messages if $status != 0;
	return $messages;
}

sub autoload
{
	my ($database, $enable) = @_;

	return $node->safe_psql($database, "SELECT pg_runsort_autoload($enable)");
}

sub count_triggers
{
	return $node->safe_psql(shift, 'SELECT count(*) FROM pg_event_trigger');
}

sub own_libraries
{
	return $node->safe_psql(
		shift, q{
SELECT substring(item FROM '^session_preload_libraries=(.*)')
FROM pg_db_role_setting JOIN pg_database d ON d.oid = setdatabase,
     unnest(setconfig) item
WHERE datname = current_database() AND item ~ '^session_preload'});
}

like(create_extension('db'), $triggers ? qr/^$/ : $advice,
	'CREATE EXTENSION says what is left to do');
is(is_loaded($node, 'db'), $triggers ? 1 : 0, 'which from 17 is nothing');
is(own_libraries('db'), '', 'it changes no setting');

is(autoload('db', 'true'), $method, 'autoload names its method') for 1 .. 2;
is( $node->safe_psql(
		'db', q{
CREATE TEMP TABLE t AS SELECT -i AS k FROM generate_series(1, 1000) i;
SELECT k FROM t ORDER BY k OFFSET 1000;
CREATE INDEX ON t (k);
SELECT kind, rows FROM pg_runsort_history WHERE rows = 1000},
		extra_params => [ '-U', 'alice' ]),
	"sort|1000\nindex|1000",
	"an ordinary role's first sort and index build use the engine");
is(is_loaded($node, 'postgres'), 0, 'other databases are left alone');
is( $node->safe_psql(
		'db', q{
SELECT version = extversion AND kernel <> ''
FROM pg_runsort_version(), pg_extension WHERE extname = 'pg_runsort'}),
	't',
	'the library reports its version and kernel');

{
	local $ENV{PGOPTIONS} =
	  '-c pg_runsort.enabled=off -c session_replication_role=replica';
	is( $node->safe_psql(
			'db',
			q{SELECT setting FROM pg_settings WHERE name = 'pg_runsort.enabled'}
		),
		'off',
		"a replica's connection loads it, and keeps its own settings");
}

is(autoload('db', 'false'), 'off', 'autoload stops') for 1 .. 2;
is(is_loaded($node, 'db'), 0, 'for new connections');
is(own_libraries('db') . count_triggers('db'), '0', 'and leaves nothing');

# A schema's name is only ever a name.
$node->safe_psql(
	'db', q{
CREATE SCHEMA "it's ""ours"" $$";
ALTER EXTENSION pg_runsort SET SCHEMA "it's ""ours"" $$";
SELECT "it's ""ours"" $$".pg_runsort_autoload(true)});
is(is_loaded($node, 'db'), 1, 'the extension may be in any schema');

# A template hands on its triggers, but not its settings.
$node->safe_psql('postgres', 'CREATE DATABASE copy TEMPLATE db');
is(is_loaded($node, 'copy'), $triggers ? 1 : 0, 'a copy of a template');

$node->safe_psql(
	'db', q{
CREATE TABLE t AS SELECT hashint4(i) AS a, -i AS b FROM generate_series(1, 1234) i;
CREATE INDEX ON t (a);
CREATE INDEX ON t (b);
ALTER SYSTEM SET pg_runsort.log_min_duration = 0;
SELECT pg_reload_conf()});
my $dump = PostgreSQL::Test::Utils::tempdir . '/dump';
$node->command_ok([ 'pg_dump', '-Fc', '-f', $dump, 'db' ], 'dump');
$node->safe_psql('postgres', 'DROP DATABASE db; CREATE DATABASE restored');

my %restores = (db => [ '--create', '-d', 'postgres' ]);
$restores{restored} = [ '-d', 'restored' ] if $triggers;
for my $database (sort keys %restores)
{
	my $offset = -s $node->logfile;
	$node->command_ok([ 'pg_restore', '-j2', @{ $restores{$database} }, $dump ],
		"restore into $database");
	my @builds =
	  slurp_file($node->logfile, $offset) =~ /index finished: .* rows=1234 /g;
	is(scalar @builds, 2, 'its jobs build the indexes on the engine');
	is(is_loaded($node, $database), 1, 'and new connections load it');
}

# A serializable default rules the trigger out, wherever it is set.
for my $scope ('DATABASE strict', 'ROLE alice', 'SYSTEM')
{
	like(
		create_extension(
			'strict',
			"ALTER $scope SET default_transaction_isolation = 'Serializable'"),
		$advice,
		"serializable for $scope: CREATE EXTENSION says what to do");
	is(autoload('strict', 'true'), 'session_preload_libraries', 'doing it');
	is(is_loaded($node, 'strict') . count_triggers('strict'),
		'10', 'loads the library without a trigger');
	$node->safe_psql('postgres',
		"ALTER $scope RESET default_transaction_isolation; DROP DATABASE strict"
	);
}

# Other libraries stay listed, whichever list they were in.
create_extension('lists',
	'ALTER DATABASE lists SET default_transaction_isolation = serializable');
my $libdir = $node->safe_psql('postgres',
	q{SELECT setting FROM pg_config WHERE name = 'PKGLIBDIR'});
my $odd = PostgreSQL::Test::Utils::tempdir . q{/it's, "odd".so};
symlink("$libdir/auto_explain.so", $odd) or die $!;

$node->safe_psql('postgres',
	"ALTER DATABASE lists SET session_preload_libraries = \$\$$odd\$\$, plpgsql"
);
my $before = own_libraries('lists');
autoload('lists', 'true') for 1 .. 2;
is(own_libraries('lists'), "$before, pg_runsort", "the database's list grows");
autoload('lists', 'false');
is(own_libraries('lists'), $before, 'and shrinks');

$node->safe_psql('postgres',
	'ALTER DATABASE lists RESET session_preload_libraries');
$node->append_conf('postgresql.conf',
	q{session_preload_libraries = ' auto_explain ,"plpgsql"'});
$node->restart;
autoload('lists', 'true');
is( own_libraries('lists'),
	'auto_explain, plpgsql, pg_runsort',
	"the cluster's list is copied");
autoload('lists', 'false');
is(own_libraries('lists'), '', 'and inherited again afterwards');

for my $setting ('session', 'shared')
{
	$node->append_conf(
		'postgresql.conf', qq{
session_preload_libraries = ''
${setting}_preload_libraries = pg_runsort});
	$node->restart;
	is(create_extension("${setting}_db") . count_triggers("${setting}_db"),
		'0', "under ${setting}_preload_libraries there is nothing to do");
}

done_testing();
