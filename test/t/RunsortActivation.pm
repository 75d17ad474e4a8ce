# Servers that do not preload the library, and can be made to lose it.
package RunsortActivation;

use strict;
use warnings FATAL => 'all';

use Exporter 'import';
use File::Basename;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;

our @EXPORT = qw(start_plain_node has_login_triggers activate is_loaded
  can_log_in lose_library);

# Has the ordinary role "alice".  The arguments go to init().
sub start_plain_node
{
	my ($name, %init) = @_;
	my $node = PostgreSQL::Test::Cluster->new($name);

	$node->init(%init);
	$node->append_conf('postgresql.conf', 'autovacuum = off');
	$node->start;
	$node->safe_psql('postgres', 'CREATE ROLE alice LOGIN');
	return $node;
}

sub has_login_triggers
{
	my ($node) = @_;

	return $node->safe_psql('postgres', 'SHOW server_version_num') >= 170000;
}

# Makes a database and follows the manual in it.
sub activate
{
	my ($node, $database, $options) = @_;

	$node->safe_psql('postgres',
		"CREATE DATABASE $database " . ($options // ''));
	$node->safe_psql($database, 'CREATE EXTENSION pg_runsort');
	$node->safe_psql($database, 'SELECT pg_runsort_autoload(true)')
	  unless has_login_triggers($node);
	return;
}

# Reading the history would load the library, so look for its settings.
sub is_loaded
{
	my ($node, $database) = @_;

	return $node->safe_psql(
		$database,
		q{SELECT count(*) FROM pg_settings WHERE name = 'pg_runsort.enabled'},
		extra_params => [ '-U', 'alice' ]);
}

sub can_log_in
{
	my ($node, $database, @params) = @_;

	return $node->psql($database, '', extra_params => \@params) == 0;
}

# Restarts the server with every library but ours.
sub lose_library
{
	my ($node) = @_;
	my $directory = PostgreSQL::Test::Utils::tempdir;
	my $libdir = $node->safe_psql('postgres',
		q{SELECT setting FROM pg_config WHERE name = 'PKGLIBDIR'});

	symlink($_, "$directory/" . basename($_))
	  for grep { !/pg_runsort[^\/]*$/ } glob "$libdir/*";
	$node->append_conf('postgresql.conf',
		"dynamic_library_path = '$directory'");
	$node->restart;
	return;
}

1;
