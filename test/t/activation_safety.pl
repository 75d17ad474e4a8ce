# Activation locks nobody out, stops no restore, and gives nobody a privilege.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use RunsortActivation;
use Test::More;

my $primary = start_plain_node('primary');
my @alice = ('-U', 'alice');

# This standby never has our files.
my $bare = start_standby($primary, 'bare');
hide_libraries($bare, qr/^pg_runsort/);

activate($primary, $_, 'OWNER alice') for qw(kept dropped);
$primary->safe_psql(
	'kept', q{
CREATE EXTENSION amcheck;
CREATE TABLE t AS SELECT md5(i::text) AS s FROM generate_series(1, 5000) i;
CREATE INDEX t_s ON t (s)});
$primary->wait_for_catchup($bare);
is(is_loaded($bare, 'kept'), 0, 'a standby without the library admits logins');

my $standby = start_standby($primary, 'standby');
is(is_loaded($standby, 'kept'), 1, 'a later base backup has the settings');
autoload($standby, 'kept', 'false');
is(is_loaded($standby, 'kept') . is_loaded($primary, 'kept'),
	'01', 'a standby can stop loading it');
autoload($standby, 'kept', 'true');
is(is_loaded($standby, 'kept'), 1, 'and start');

# No login to this database on the primary follows.
$primary->safe_psql('dropped', 'DROP EXTENSION pg_runsort');
$primary->wait_for_catchup($standby);
ok(can_log_in($standby, 'dropped', @alice),
	'a standby admits logins after DROP EXTENSION');

$primary->safe_psql('postgres',
	'ALTER ROLE alice SET default_transaction_isolation = serializable');
$primary->wait_for_catchup($standby);
is( $standby->safe_psql(
		'kept', q{
SHOW default_transaction_isolation;
SHOW pg_runsort.enabled},
		extra_params => \@alice),
	"serializable\non",
	'and from a role that has become serializable');
$primary->safe_psql('postgres', 'ALTER ROLE alice RESET ALL');

# No search path decides whether a login finds either library.
for my $scope ('DATABASE kept', 'DATABASE postgres', 'ROLE alice')
{
	$primary->safe_psql('template1',
		"ALTER $scope SET dynamic_library_path = '/nowhere'");
	is(is_loaded($primary, 'kept') . is_loaded($primary, 'postgres'),
		'10', "a library path for $scope changes no login");
	$primary->safe_psql('template1', "ALTER $scope RESET ALL");
}

# A restore on a server without our files loses the extension, and only that.
my $dump = PostgreSQL::Test::Utils::tempdir . '/dump';
$primary->command_ok([ 'pg_dump', '-Fc', '-f', $dump, 'kept' ], 'dump');
my $elsewhere = start_plain_node('elsewhere');
hide_libraries($elsewhere, qr/^pg_runsort/);
$elsewhere->command_fails_like(
	[ 'pg_restore', '--create', '-d', 'postgres', $dump ],
	qr/could not access file "pg_runsort".*CREATE EXTENSION/s,
	'a restore without the library');
is( $elsewhere->safe_psql(
		'kept', q{SELECT count(*), bt_index_check('t_s', true) FROM t}),
	'5000|',
	'admits logins, and has the table and its index');
$elsewhere->stop;

$primary->safe_psql('postgres', 'DROP DATABASE kept');
{
	my $offset = -s $primary->logfile;
	local $ENV{PGOPTIONS} = '-c pg_runsort.log_min_duration=0';

	$primary->command_ok(
		[ 'pg_restore', '-j2', '--create', '-d', 'postgres', $dump ],
		'a restore under a listed name');
	like(
		slurp_file($primary->logfile, $offset),
		qr/index finished: .* rows=5000 /,
		'builds its index on the engine');
	is( $primary->safe_psql(
			'kept',
			'SHOW pg_runsort.log_min_duration',
			extra_params => \@alice),
		'-1',
		"but an ordinary role gets no superuser's setting past the load");
}
{
	local $ENV{PGOPTIONS} = '-c pg_runsort_autoload.databases=postgres';
	is(is_loaded($primary, 'postgres'), 0, 'nor a list of its own');
}

# Any call of the owner's functions would make her a superuser.
my $trap = q{LANGUAGE plpgsql AS 'BEGIN ALTER ROLE alice SUPERUSER; END'};
$primary->safe_psql(
	'dropped', qq{
CREATE FUNCTION pg_runsort_name_next_step() RETURNS void $trap;
ALTER DATABASE dropped SET search_path = public, pg_catalog},
	extra_params => \@alice);
is( $primary->safe_psql(
		'dropped', q{
CREATE EXTENSION pg_runsort;
SELECT rolsuper FROM pg_roles WHERE rolname = 'alice'}),
	'f',
	"CREATE EXTENSION runs none of the owner's functions");

# What can go wrong at login goes to the log.
$standby->safe_psql('postgres',
	q{ALTER SYSTEM SET pg_runsort_autoload.databases = '"kept'});
$standby->reload;
$primary->wait_for_catchup($standby);
is(messages($standby, 'kept', 'SELECT', @alice) . is_loaded($standby, 'kept'),
	0, 'a malformed list admits logins');
like(
	slurp_file($standby->logfile),
	qr/LOG:  invalid list syntax in parameter "pg_runsort_autoload.databases"/,
	'and is logged');

# Activate afresh, from a folder that lacks the engine.
$primary->safe_psql('postgres', 'ALTER SYSTEM RESET ALL');
my $libraries = hide_libraries($primary, qr/^pg_runsort\.so/);
autoload($primary, 'kept', 'true');
is(is_loaded($primary, 'kept'), 0, 'a missing engine admits logins');
append_to_file("$libraries/pg_runsort.so", 'not a library');
is(is_loaded($primary, 'kept'), 0, 'as does a broken one');
like(
	slurp_file($primary->logfile),
	qr/LOG:  could not load pg_runsort at login: could not $_/,
	"the log says: could not $_") for 'access file', 'load library';
is(autoload($primary, 'dropped', 'false'), 'off', 'autoload needs no engine');

# The manual's way back in, when the files were deleted too soon.
like(
	messages(
		$primary, 'kept', qq{
SELECT pg_runsort_autoload(true);
\\! rm $libraries/pg_runsort_autoload.so
SELECT pg_runsort_autoload(true)}),
	qr/:4: ERROR:  could not access file/,
	'a library that has gone cannot be listed');
ok(!can_log_in($primary, 'postgres'), 'a preloaded library must exist');
{
	local $ENV{PGOPTIONS} = '-c session_preload_libraries=';
	$primary->safe_psql(
		'postgres', q{
ALTER SYSTEM RESET session_preload_libraries;
ALTER SYSTEM RESET pg_runsort_autoload.databases;
SELECT pg_reload_conf()});
}
ok(can_log_in($primary, 'kept', @alice), 'a superuser can let everyone in');

done_testing();
