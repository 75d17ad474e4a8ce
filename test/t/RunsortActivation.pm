# Servers that do not preload the library, and can be made to lose it.
package RunsortActivation;

use strict;
use warnings FATAL => 'all';

use Exporter 'import';
use File::Basename;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;

our @EXPORT = qw($next_step start_plain_node start_standby server_version
  messages autoload activate is_loaded can_log_in system_settings
  own_libraries loader_name hide_libraries);

our $next_step = qr/WARNING.*HINT:  Run "SELECT pg_runsort_autoload\(true\)"/s;

# Has the ordinary role "alice".  The settings are lines of postgresql.conf.
sub start_plain_node
{
	my ($name, $settings) = @_;
	my $node = PostgreSQL::Test::Cluster->new($name);

	$node->init(allows_streaming => 1, extra => ['--encoding=UTF8']);
	$node->append_conf('postgresql.conf',
		"autovacuum = off\n" . ($settings // ''));
	$node->start;
	$node->safe_psql('postgres', 'CREATE ROLE alice LOGIN');
	return $node;
}

sub start_standby
{
	my ($primary, $name) = @_;
	my $standby = PostgreSQL::Test::Cluster->new($name);

	$primary->backup($name);
	$standby->init_from_backup($primary, $name, has_streaming => 1);
	$standby->start;
	return $standby;
}

sub server_version
{
	return shift->safe_psql('postgres', 'SHOW server_version_num');
}

# Runs SQL, and returns its warnings and errors.
sub messages
{
	my ($node, $database, $sql, @params) = @_;

	return ($node->psql($database, $sql, extra_params => \@params))[2];
}

sub autoload
{
	my ($node, $database, $enable) = @_;

	return $node->safe_psql($database, "SELECT pg_runsort_autoload($enable)");
}

# Makes a database and follows the manual in it.
sub activate
{
	my ($node, $database, $options) = @_;

	$node->safe_psql('postgres',
		"CREATE DATABASE $database " . ($options // ''));
	$node->safe_psql($database, 'CREATE EXTENSION pg_runsort');
	autoload($node, $database, 'true');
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

# What ALTER SYSTEM has written, sorted by name.
sub system_settings
{
	my $file = slurp_file(shift->data_dir . '/postgresql.auto.conf');

	return join "\n", sort grep { !/^#/ } split /\n/, $file;
}

# The session_preload_libraries from ALTER DATABASE.
sub own_libraries
{
	my ($node, $database) = @_;

	return $node->safe_psql(
		$database, q{
SELECT substring(item FROM '^session_preload_libraries=(.*)')
FROM pg_db_role_setting JOIN pg_database d ON d.oid = setdatabase,
     unnest(setconfig) item
WHERE datname = current_database() AND item ~ '^session_preload'});
}

# The small library's absolute path, as test/with-server has staged it.
sub loader_name
{
	my $path = shift->safe_psql('postgres', 'SHOW dynamic_library_path');

	return (split /:/, $path)[0] . '/pg_runsort_autoload';
}

# Restarts the server without the libraries whose file names match in its
# search path.  Returns the folder that has the rest.
sub hide_libraries
{
	my ($node, $pattern) = @_;
	my $directory = PostgreSQL::Test::Utils::tempdir;
	my $libdir = $node->safe_psql('postgres',
		q{SELECT setting FROM pg_config WHERE name = 'PKGLIBDIR'});

	for my $folder (split /:/,
		$node->safe_psql('postgres', 'SHOW dynamic_library_path'))
	{
		symlink($_, "$directory/" . basename($_))
		  for grep { basename($_) !~ $pattern }
		  glob($folder =~ s/^\$libdir/$libdir/r . '/*.so');
	}
	$node->append_conf('postgresql.conf',
		"dynamic_library_path = '$directory'");
	$node->restart;
	return $directory;
}

1;
