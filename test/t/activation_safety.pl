# Activation locks nobody out, and gives nobody a privilege.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use RunsortActivation;
use Test::More;

my $primary = start_plain_node('primary', allows_streaming => 1);
my $triggers = has_login_triggers($primary);
my @alice = ('-U', 'alice');

activate($primary, $_, 'OWNER alice') for qw(owned dropped removed kept);
$primary->safe_psql('postgres', 'CREATE DATABASE strict');
$primary->safe_psql(
	'strict', q{
ALTER DATABASE strict SET default_transaction_isolation = serializable;
CREATE EXTENSION pg_runsort;
SELECT pg_runsort_autoload(true)});

$primary->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
$standby->start;
is(is_loaded($standby, 'kept'), 1, 'a standby loads the library too');
ok(can_log_in($standby, 'strict', @alice), 'and admits serializable logins');

my (undef, undef, $error) = $primary->psql(
	'owned',
	'SELECT pg_runsort_autoload(false)',
	extra_params => \@alice);
like($error, qr/permission denied/, "the database's owner cannot call autoload");

{
	local $ENV{PGOPTIONS} = '-c pg_runsort.log_min_duration=0';
	is( $primary->safe_psql(
			'owned',
			'SHOW pg_runsort.log_min_duration',
			extra_params => \@alice),
		'-1',
		"nor get a superuser's setting past the load");
}

# The owner replaces our schema.  Any call of these would make her a superuser.
my $trap = q{LANGUAGE plpgsql AS 'BEGIN ALTER ROLE alice SUPERUSER; END'};
$primary->safe_psql(
	'owned', qq{
ALTER SCHEMA public RENAME TO moved;
CREATE SCHEMA public;
CREATE FUNCTION pg_runsort_login() RETURNS event_trigger $trap;
CREATE FUNCTION pg_runsort_autoload(boolean, OUT text) $trap;
CREATE FUNCTION pg_runsort_history(OUT int) $trap;
CREATE FUNCTION pg_runsort_version(OUT text) $trap;
CREATE FUNCTION current_database(OUT name) $trap;
ALTER DATABASE owned SET search_path = public, pg_catalog},
	extra_params => \@alice);
$primary->safe_psql('owned', 'SELECT moved.pg_runsort_autoload(true)');
is(is_loaded($primary, 'owned'), 1, 'a renamed schema still loads the library');
is( $primary->safe_psql(
		'owned', q{SELECT rolsuper FROM pg_roles WHERE rolname = 'alice'}),
	'f',
	"and none of the owner's functions runs");

# Some releases refuse a standby's logins until the primary has had one.
$primary->safe_psql('dropped', 'DROP EXTENSION pg_runsort');
is(is_loaded($primary, 'dropped'), $triggers ? 0 : 1,
	'DROP EXTENSION removes a trigger, but not a setting');
$primary->wait_for_catchup($standby);
ok(can_log_in($standby, 'dropped', @alice), 'the standby admits logins');

# The manual's steps for removal.
$primary->safe_psql(
	'removed', q{
CREATE EXTENSION amcheck;
CREATE TABLE t AS SELECT md5(i::text) AS s FROM generate_series(1, 5000) i;
CREATE INDEX t_s ON t (s);
SELECT pg_runsort_autoload(false);
DROP EXTENSION pg_runsort});
$primary->safe_psql('removed', 'SELECT');
$primary->wait_for_catchup($standby);

for my $node ($standby, $primary)
{
	my $name = $node->name;

	lose_library($node);
	ok(can_log_in($node, 'removed', @alice), "$name: logins after removal");
	is($node->psql('removed', q{SELECT bt_index_check('t_s', true)}),
		0, "$name: and a sound index");

	if ($triggers)
	{
		is(is_loaded($node, 'kept'), 0, "$name: logins without the library");
		like(
			slurp_file($node->logfile),
			qr/LOG:  could not load pg_runsort at login/,
			"$name: and the log says why it is off");
	}

	ok(!can_log_in($node, 'strict'), "$name: the setting does need it");
	local $ENV{PGOPTIONS} = '-c session_preload_libraries=';
	ok(can_log_in($node, 'strict'), "$name: but a superuser can get in");
}

{
	local $ENV{PGOPTIONS} = '-c session_preload_libraries=';
	$primary->safe_psql('strict', 'SELECT pg_runsort_autoload(false)');
}
ok(can_log_in($primary, 'strict', @alice), 'and let everyone else in');

# A default that turns serializable after the trigger was added.
if ($triggers)
{
	$primary->safe_psql('postgres',
		'ALTER DATABASE kept SET default_transaction_isolation = serializable');
	$primary->wait_for_catchup($standby);
	ok(!can_log_in($standby, 'kept'), 'a trigger then blocks the standby');
	{
		local $ENV{PGOPTIONS} = '-c event_triggers=off';
		ok(can_log_in($standby, 'kept'), 'but for event_triggers=off');
	}
	$primary->safe_psql('kept', 'SELECT pg_runsort_autoload(false)');
	$primary->safe_psql('kept', 'SELECT');
	$primary->wait_for_catchup($standby);
	ok(can_log_in($standby, 'kept', @alice), 'until it is removed');
}

done_testing();
