# Servers for the TAP tests, with the functions of sql/btree_setup.psql.
package RunsortNode;

use strict;
use warnings FATAL => 'all';

use Exporter 'import';
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;

our @EXPORT = qw(start_node build_variant);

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

# Builds the library with edits, each [file, old text, new text].  Returns the
# directory that has it.  Little has to be compiled.
sub build_variant
{
	my $directory = PostgreSQL::Test::Utils::tempdir;

	system_or_bail('cp', '-a', 'Makefile', 'pg_runsort.control', 'src',
		$directory);
	for my $edit (@_)
	{
		my ($file, $old, $new) = @$edit;
		my $text = slurp_file($file);

		$text =~ s/\Q$old\E/$new/ or die "$file no longer has \"$old\"";
		unlink "$directory/$file";
		append_to_file("$directory/$file", $text);
	}
	system_or_bail('make', '-s', '-C', $directory);
	return $directory;
}

1;
