# Servers for the TAP tests, with the functions of sql/btree_setup.psql.
package RunsortNode;

use strict;
use warnings FATAL => 'all';

use Exporter 'import';
use PostgreSQL::Test::Cluster;

our @EXPORT = qw(start_node);

# The settings are lines of postgresql.conf; the rest goes to init().
sub start_node
{
	my ($name, $settings, %init) = @_;
	my $node = PostgreSQL::Test::Cluster->new($name);

	$node->init(extra => [ '--data-checksums', '--encoding=UTF8' ], %init);
	$node->append_conf(
		'postgresql.conf', qq{
shared_preload_libraries = pg_runsort
pg_runsort.require = on
search_path = btree_test
autovacuum = off
log_statement = none
$settings
});
	$node->start;
	$node->safe_psql('postgres', '\i sql/btree_setup.psql');
	return $node;
}

1;
