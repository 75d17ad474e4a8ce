# pg_runsort_autoload() changes what it should, and nothing else.
use strict;
use warnings FATAL => 'all';

use IPC::Run;
use PostgreSQL::Test::Utils;
use RunsortActivation;
use Test::More;

my $node = start_plain_node('autoload', 'max_prepared_transactions = 1');
my $on = 'SELECT pg_runsort_autoload(true)';
my $off = 'SELECT pg_runsort_autoload(false)';
my $loader = loader_name($node);

sub settings_for
{
	my ($databases, $libraries) = @_;

	return "pg_runsort_autoload.databases = '$databases'\n"
	  . "session_preload_libraries = '"
	  . ($libraries // qq{"$loader"}) . "'";
}

# Runs the code while postgresql.conf has more lines.
sub with_conf
{
	my ($lines, $code) = @_;
	my $file = $node->data_dir . '/postgresql.conf';
	my $size = -s $file;

	$node->append_conf('postgresql.conf', $lines);
	$node->restart;
	$code->();
	truncate($file, $size) or die $!;
	$node->restart;
	return;
}

# What CREATE EXTENSION says in "db".
sub create_again
{
	return messages($node, 'db',
		'DROP EXTENSION pg_runsort; CREATE EXTENSION pg_runsort');
}

# Every later database inherits the extension.
my (undef, $loaded, $said) = $node->psql(
	'template1', q{
CREATE EXTENSION pg_runsort;
SELECT count(*) FROM pg_settings WHERE name = 'pg_runsort.enabled'});
is($loaded, 1, 'CREATE EXTENSION loads the library');
like($said, $next_step, 'and names the next step');
is( $node->safe_psql(
		'template1',
		'SELECT 1 FROM pg_event_trigger UNION SELECT 1 FROM pg_db_role_setting')
	  . system_settings($node),
	'',
	'it makes no trigger and no setting');
is( $node->safe_psql(
		'template1', q{
SELECT version = extversion AND kernel <> ''
FROM pg_runsort_version(), pg_extension WHERE extname = 'pg_runsort'}),
	't',
	'the library reports its version and kernel');
like(
	messages($node, 'postgres', q{CREATE EXTENSION pg_runsort VERSION '0.1.0'}),
	qr/has no installation script/,
	'the version that made a trigger cannot be installed');

$node->safe_psql('postgres', "CREATE DATABASE $_") for qw(db other);
is(is_loaded($node, 'db'), 0, 'new connections lack the library');

is(autoload($node, 'db', 'true'), 'session_preload_libraries', 'autoload')
  for 1 .. 2;
is(system_settings($node), settings_for('db'), 'writes two settings');
is( $node->safe_psql(
		'db', q{
CREATE TEMP TABLE t AS SELECT -i AS k FROM generate_series(1, 1000) i;
SELECT k FROM t ORDER BY k OFFSET 1000;
CREATE INDEX ON t (k);
SELECT kind, rows FROM pg_runsort_history WHERE rows = 1000},
		extra_params => [ '-U', 'alice' ]),
	"sort|1000\nindex|1000",
	"an ordinary role's first sort and index build use the engine");
is(create_again(), '', 'CREATE EXTENSION then has nothing to say');
is( $node->safe_psql(
		'other', q{
SELECT DISTINCT file[1]
FROM regexp_matches(pg_read_file('/proc/self/maps'), 'pg_runsort\w*\.so|libhwy', 'g') file}
	),
	'pg_runsort_autoload.so',
	'other databases load neither the engine nor Highway');

for my $database (qw(db other))
{
	is( $node->safe_psql(
			$database, q{
SELECT set_config(name, 'on', false) FROM pg_settings
WHERE name IN ('force_parallel_mode', 'debug_parallel_query') \g /dev/null
SELECT pg_backend_pid() AS leader \gset
SELECT pg_read_file('/proc/self/stat') !~ ('^' || :leader || ' '),
       current_setting('pg_runsort.enabled', true) IS NOT NULL}),
		$database eq 'db' ? 't|t' : 't|f',
		"$database: a parallel worker has what its leader has");
}

is(autoload($node, 'db', 'false'), 'off', 'autoload stops') for 1 .. 2;
is(is_loaded($node, 'db'), 0, 'for new connections');
is(system_settings($node), '', 'and leaves nothing');

# Transactions.
for my $case (
	[ "BEGIN; $on; ROLLBACK; SELECT", 0 ],
	[ "BEGIN; $on; SELECT 1 / 0; COMMIT", 0 ],
	[ "BEGIN; SAVEPOINT a; SAVEPOINT b; $on; RELEASE b; ROLLBACK TO a; END", 0 ],
	[ "BEGIN; $on; SAVEPOINT a; $off; ROLLBACK TO a; COMMIT", 1 ],
	[ "BEGIN; $on; $off; COMMIT", 0 ],
	[ "BEGIN; $on; SET ROLE alice; COMMIT", 1 ],
	[ "$off; $on; $off", 0 ])
{
	my ($sql, $enabled) = @$case;

	$node->psql('db', $sql);
	is(system_settings($node), $enabled ? settings_for('db') : '', $sql);
}
like(
	messages($node, 'db', "BEGIN; $on; PREPARE TRANSACTION 'p'"),
	qr/ERROR:  cannot PREPARE/,
	'a call cannot be prepared');

# Write skew, in which the second to commit fails.
$node->safe_psql('db', 'CREATE TABLE skew (i int)');
my $skew = 'BEGIN ISOLATION LEVEL SERIALIZABLE;
INSERT INTO skew SELECT count(*) FROM skew';
my $rival = $node->background_psql('db');
my $caller = $node->background_psql('db', on_error_stop => 0);

$rival->query_safe($skew);
$caller->query_safe("$skew; $on");
$rival->query_safe('COMMIT');
like($caller->query("COMMIT;\n\\echo :SQLSTATE"),
	qr/^40001/, 'a commit that cannot be serialized');
is(system_settings($node), '', 'changes nothing');
$_->quit for $rival, $caller;

is(messages($node, 'db', "$skew; $on; COMMIT") . system_settings($node),
	settings_for('db'), 'one that can takes effect');
{
	local $ENV{PGOPTIONS} = '-c default_transaction_isolation=serializable';
	is(messages($node, 'db', $off) . system_settings($node),
		'', 'as does a call under a serializable default');
}

# Calls from many databases at once lose none of each other's changes.
my @crowd = map { "crowd$_" } 1 .. 6;
$node->safe_psql('postgres', "CREATE DATABASE $_") for @crowd;
my $listed = q{
SELECT count(*) FROM pg_file_settings
WHERE name = 'pg_runsort_autoload.databases' AND setting ~ current_database()};
my $script = "$off \\g /dev/null\n$listed;\n$on \\g /dev/null\n$listed;\n" x 10;
my %outputs;
IPC::Run::run(
	map {
		(   $_ eq $crowd[0] ? () : '&',
			[ 'psql', '-XAtq', '-d', $node->connstr($_) ],
			'<', \(my $input = $script), '>', \$outputs{$_})
	} @crowd);
is_deeply(\%outputs, { map { $_ => "0\n1\n" x 10 } @crowd }, 'concurrent calls');

$node->safe_psql('postgres', "DROP DATABASE $_") for @crowd[ 1 .. $#crowd ];
autoload($node, $crowd[0], 'false');
is(system_settings($node), '', 'dropped databases leave the list');

# A name is only ever a name.
for my $name ('DB', 'db, other', q{it's "odd" \\ #$$}, "caf\xc3\xa9/../db ")
{
	$node->command_ok([ 'createdb', $name ], "database $name");
	autoload($node, $name, 'true');
	is(join('', map { is_loaded($node, $_) } $name, 'db', 'other'),
		'100', 'loads the library, alone');
	autoload($node, $name, 'false');
	is(system_settings($node), '', 'and leaves nothing');
}

$node->safe_psql('postgres', qq{CREATE DATABASE "two\nlines"});
like(messages($node, "two\nlines", $on),
	qr/ERROR: .* newline/, 'a name that no file can hold is refused');
is(system_settings($node), '', 'before anything is written');

# Other libraries stay listed, whichever file they were in.
my $libdir = $node->safe_psql('postgres',
	q{SELECT setting FROM pg_config WHERE name = 'PKGLIBDIR'});
my $odd = PostgreSQL::Test::Utils::tempdir . q{/it's, "odd".so};
symlink("$libdir/auto_explain.so", $odd) or die $!;

$node->safe_psql('postgres',
	"ALTER SYSTEM SET session_preload_libraries = \$\$$odd\$\$, plpgsql");
my $before = system_settings($node);
autoload($node, 'db', 'true');
is( system_settings($node),
	settings_for('db', ($before =~ /'(.*)'/)[0] . qq{, "$loader"}),
	"ALTER SYSTEM's list grows");
is(is_loaded($node, 'db'), 1, 'and works');
autoload($node, 'db', 'false');
is(system_settings($node), $before, 'and shrinks');
$node->safe_psql('postgres', 'ALTER SYSTEM RESET ALL');

with_conf(
	q{Session_Preload_Libraries = ' auto_explain ,"plpgsql"'},
	sub {
		autoload($node, 'db', 'true');
		is( system_settings($node),
			settings_for('db', qq{auto_explain, plpgsql, "$loader"}),
			"postgresql.conf's list is copied");
		autoload($node, 'db', 'false');
		is(system_settings($node), '', 'and applies again afterwards');
	});

for my $hidden ('gone', 'gone, pg_runsort_autoload')
{
	my $empty = "session_preload_libraries = ''";

	$node->append_conf('postgresql.auto.conf', $empty);
	with_conf(
		"session_preload_libraries = '$hidden'",
		sub {
			autoload($node, 'db', 'true');
			is(system_settings($node), settings_for('db'),
				"the hidden list \"$hidden\" is not copied");
			autoload($node, 'db', 'false');
			is(system_settings($node), $empty, 'nor uncovered');
			ok(can_log_in($node, 'other'), 'so logins go on');
		});
	$node->safe_psql('postgres', 'ALTER SYSTEM RESET ALL');
}

$node->safe_psql('postgres',
	'ALTER SYSTEM SET session_preload_libraries = pg_runsort_autoload');
autoload($node, 'db', 'true');
is(system_settings($node), settings_for('db'), 'a bare name is replaced');
autoload($node, 'db', 'false');

my $by_hand = settings_for('db', 'pg_runsort_autoload.so');
with_conf(
	$by_hand,
	sub {
		is(is_loaded($node, 'db'), 1, 'the settings work in postgresql.conf');
		autoload($node, 'db', 'false');
		is( system_settings($node),
			"pg_runsort_autoload.databases = ''",
			'where only the databases are overruled');
		autoload($node, 'db', 'true');
		is(system_settings($node), '', 'for as long as need be');
	});

for my $setting ('session_preload_libraries', 'shared_preload_libraries')
{
	with_conf(
		"$setting = pg_runsort",
		sub {
			is(create_again() . messages($node, 'db', $on),
				'', "under $setting there is nothing to say");
			like(
				messages($node, 'db', $off),
				qr/WARNING:  new connections will still use/,
				'until the user tries to stop it');
		});
}

with_conf(
	'shared_preload_libraries = pg_runsort_autoload',
	sub {
		like(
			slurp_file($node->logfile),
			qr/WARNING:  pg_runsort_autoload has no effect/,
			'preloading the wrong library is pointed out');
	});

# Lists that hide the cluster's.
for my $case (
	[ 'DATABASE db', qr/connections will not use.*ALTER DATABASE/s, 0 ],
	[ 'ROLE ALL', qr/connections will not use.*ALTER ROLE/s, 0 ],
	[ 'ROLE alice', qr/of role "alice" will not use/, 0 ],
	[ 'ROLE alice IN DATABASE db', qr/of role "alice" will not use/, 0 ],
	[ 'DATABASE other', qr/^$/, 1 ])
{
	my ($scope, $warning, $works) = @$case;
	my $set = "ALTER $scope SET session_preload_libraries = plpgsql";

	like(messages($node, 'db', "$set; $on"), $warning, "a list for $scope");
	is(is_loaded($node, 'db'), $works, 'has the effect that the user is told');
	is( messages($node, 'db', "$set, '$loader'; $on")
		  . is_loaded($node, 'db'),
		1,
		'and the hint works');
	$node->safe_psql('db', "ALTER $scope RESET ALL; $off");
}

# Where the change would not work, it is refused.
sub refused
{
	my ($error, $name, $sql) = @_;

	like(messages($node, 'db', $sql // $on), qr/ERROR: .*$error/s, $name);
	is(system_settings($node), '', 'and nothing is written');
	return;
}

refused(qr/permission denied/, 'an ordinary role', "SET ROLE alice; $on");

for my $case ([ 'not a setting at all', qr/syntax error/ ],
	[ 'wrok_mem = 1', qr/unknown parameter "wrok_mem"/ ])
{
	with_conf(
		'',
		sub {
			$node->append_conf('postgresql.conf', $case->[0]);
			refused($case->[1], 'a reload would fail');
			like(create_again(), $next_step, 'but CREATE EXTENSION does not');
		});
}

if (server_version($node) >= 170000)
{
	with_conf('allow_alter_system = off',
		sub { refused(qr/"allow_alter_system" is off/, 'no ALTER SYSTEM') });
}

$node->stop;
system_or_bail('pg_ctl', 'start', '-D', $node->data_dir, '-l', $node->logfile,
	'-o', '-c session_preload_libraries=plpgsql');
$node->_update_pid(1);
refused(qr/command line/, 'a list on the command line');

done_testing();
