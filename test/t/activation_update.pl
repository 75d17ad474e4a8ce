# The update from 0.1.0, with a standby.  test/suites builds that version in
# RUNSORT_OLD, and puts its script where the server finds it.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use RunsortActivation;
use Test::More;

my $primary = start_plain_node('primary');
my $triggers = server_version($primary) >= 170000;
my $new_path = $primary->safe_psql('postgres', 'SHOW dynamic_library_path');
my $update = 'ALTER EXTENSION pg_runsort UPDATE';
my @alice = ('-U', 'alice');

$primary->append_conf(
	'postgresql.conf', qq{
dynamic_library_path = '$ENV{RUNSORT_OLD}:\$libdir'
session_preload_libraries = auto_explain});
$primary->restart;

# Follows 0.1.0's manual.  Under a serializable default, every major version
# gets the setting in place of the trigger.
sub old_database
{
	my ($name, %options) = @_;
	my $isolation = "ALTER DATABASE $name %s default_transaction_isolation";
	my $schema = $options{schema} // 'public';

	$primary->safe_psql('postgres', "CREATE DATABASE $name OWNER alice");
	$primary->safe_psql(
		$name,
		join ';',
		$options{before} // '',
		$options{setting} ? sprintf("$isolation = serializable", 'SET') : '',
		"CREATE SCHEMA IF NOT EXISTS $schema",
		"CREATE EXTENSION pg_runsort VERSION '0.1.0' SCHEMA $schema",
		"SELECT $schema.pg_runsort_autoload(true)",
		sprintf($isolation, 'RESET'));
	return;
}

sub has_login_flag
{
	return $primary->safe_psql('postgres',
		"SELECT dathasloginevt FROM pg_database WHERE datname = '$_[0]'");
}

my $odd_schema = q{"it's ""ours"" $$"};
old_database($_) for qw(plain owned stopped shared disabled raced);
old_database('moved', schema => $odd_schema);
old_database('copied', setting => 1);
old_database(
	'listed',
	setting => 1,
	before => 'ALTER DATABASE listed SET session_preload_libraries = '
	  . q{plpgsql, '$libdir/auto_explain'});
autoload($primary, 'stopped', 'false');

is($primary->safe_psql('plain', 'SELECT version FROM pg_runsort_version()'),
	'0.1.0', 'the old library is in use');
is( $primary->safe_psql('plain', 'SELECT evtname FROM pg_event_trigger')
	  . own_libraries($primary, 'plain'),
	$triggers ? 'pg_runsort_login' : 'auto_explain, pg_runsort',
	'with its way of loading');
$primary->safe_psql(
	'plain', q{
CREATE VIEW by_view AS SELECT * FROM pg_runsort_history;
CREATE VIEW by_function AS SELECT * FROM pg_runsort_history()},
	extra_params => \@alice);

my $standby = start_standby($primary, 'standby');

# Install the new files.
for my $node ($standby, $primary)
{
	$node->append_conf('postgresql.conf', "dynamic_library_path = '$new_path'");
	$node->reload;
}

sub check_sorts
{
	my ($node, $when) = @_;

	is( $node->safe_psql(
			'plain', q{
SELECT i FROM generate_series(1, 1000) i ORDER BY -i OFFSET 999;
SELECT kind, loops, left_to_core FROM by_view WHERE rows = 1000;
SELECT kind, loops, left_to_core FROM by_function WHERE rows = 1000;
SELECT version <> '0.1.0' FROM pg_runsort_version()},
			extra_params => \@alice),
		"1\nsort|1|\nsort|1|\nt",
		$node->name . ": the new library and the user's views, $when");
	return;
}

check_sorts($_, 'before the update') for $primary, $standby;

$primary->safe_psql('plain', "BEGIN; $update; ROLLBACK");
is(is_loaded($primary, 'plain'), 1, 'an update that rolls back changes nothing');

# A login on the primary would clear the flag, so let the standby go first.
sub update
{
	my ($database, $sql) = @_;

	like(messages($primary, $database, $sql // $update),
		$next_step, "$database: the update names the next step");
	is(has_login_flag($database), 'f', 'clears the login flag') if $triggers;
	$primary->wait_for_catchup($standby);
	is(is_loaded($standby, $database), 0, 'and the standby admits logins');
	return;
}

update('plain');
is( $primary->safe_psql('plain', 'SELECT evtname FROM pg_event_trigger')
	  . own_libraries($primary, 'plain'),
	'',
	'neither the trigger nor the setting is left');
is(system_settings($primary), '', 'and the cluster is as it was');

autoload($_, 'plain', 'true') for $primary, $standby;
check_sorts($_, 'after it') for $primary, $standby;

# The cluster's list has changed meanwhile, but only by our doing.
update('copied');
is(own_libraries($primary, 'copied'), '', "a copy of the cluster's list goes");
update('listed');
is( own_libraries($primary, 'listed'),
	'plpgsql, "$libdir/auto_explain"',
	"the database's own libraries stay");

update('stopped');
update('moved');

# Any call of the owner's functions would make her a superuser.
my $trap = q{LANGUAGE plpgsql AS 'BEGIN ALTER ROLE alice SUPERUSER; END'};
$primary->safe_psql(
	'owned', qq{
ALTER SCHEMA public RENAME TO mine;
SET search_path = mine;
CREATE FUNCTION pg_runsort_clear_login_flag() RETURNS void $trap;
CREATE FUNCTION pg_runsort_clear_database_preload() RETURNS void $trap;
CREATE FUNCTION pg_runsort_name_next_step() RETURNS void $trap;
CREATE FUNCTION current_database(OUT name) $trap;
CREATE FUNCTION differ("char", text, OUT boolean) $trap;
CREATE OPERATOR <> (FUNCTION = differ, LEFTARG = "char", RIGHTARG = text);
CREATE TABLE pg_database ();
ALTER DATABASE owned SET search_path = mine, pg_catalog},
	extra_params => \@alice);
update('owned');
is( $primary->safe_psql(
		'postgres', q{SELECT rolsuper FROM pg_roles WHERE rolname = 'alice'}),
	'f',
	"none of the owner's functions has run");

# Users' own login triggers.
if ($triggers)
{
	my $create = q{
CREATE FUNCTION greet() RETURNS event_trigger LANGUAGE plpgsql
AS 'BEGIN RAISE WARNING ''hello''; END';
CREATE EVENT TRIGGER greet ON login EXECUTE FUNCTION greet();};

	$primary->safe_psql('shared', "$create $update");
	like(messages($primary, 'shared', 'SELECT'),
		qr/hello/, "the user's trigger still fires");

	update('disabled', "$create ALTER EVENT TRIGGER greet DISABLE; $update");

	# This one commits after the update has begun, and is not in its snapshot.
	my $creator = $primary->background_psql('raced');
	my $updater = $primary->background_psql('raced');

	$creator->query_safe("BEGIN; $create");
	$updater->query_until(qr/begun/,
		"BEGIN ISOLATION LEVEL REPEATABLE READ;\n\\echo begun\n$update; END;\n");
	ok( $primary->poll_query_until(
			'postgres', 'SELECT count(*) = 1 FROM pg_locks WHERE NOT granted'),
		'the update waits for a trigger that is being made');
	$creator->query_safe('COMMIT');
	$creator->quit;
	$updater->query('SELECT 1');
	$updater->quit;
	is( $primary->safe_psql('raced', 'SELECT evtname FROM pg_event_trigger')
		  . has_login_flag('raced'),
		'greett',
		'and leaves the flag for it');
}

# Everything in or about the extension.
my $describe = q{
SELECT extversion, extrelocatable, extconfig FROM pg_extension
WHERE extname = 'pg_runsort';
SELECT pg_describe_object(classid, objid, 0), obj_description(objid),
       pg_get_functiondef(p.oid), proacl, pg_get_viewdef(c.oid), relacl
FROM pg_depend JOIN pg_extension e ON e.oid = refobjid AND deptype = 'e'
LEFT JOIN pg_proc p ON (p.tableoid, p.oid) = (classid, objid)
LEFT JOIN pg_class c ON (c.tableoid, c.oid) = (classid, objid)
WHERE extname = 'pg_runsort' ORDER BY 1;
SELECT oid::regprocedure::text FROM pg_proc WHERE proname ~ 'runsort' ORDER BY 1};

activate($primary, 'fresh');
my $fresh = $primary->safe_psql('fresh', $describe);
like($fresh, qr/^view pg_runsort_history/m, 'a fresh install');
is($primary->safe_psql('plain', $describe), $fresh, 'equals an updated one');

done_testing();
