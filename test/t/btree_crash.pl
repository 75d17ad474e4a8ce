# An index survives a crash just after its commit, checkpoint or not.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use RunsortNode;
use Test::More;

for my $wal_level (qw(minimal replica))
{
	my $node = start_node($wal_level,
		"wal_level = $wal_level\nwal_skip_threshold = 0");

	# The comparator runs for each high key, and so can act in mid-load.
	$node->safe_psql(
		'postgres', q{
CREATE TABLE t AS SELECT i, noise(i, 400) AS s FROM generate_series(1, 8000) i;
CREATE UNLOGGED TABLE unlogged AS TABLE t;
CREATE FUNCTION checkpoint_in_load() RETURNS bool LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_stat_clear_snapshot();
  IF (SELECT tuples_done BETWEEN 4000 AND 4200 FROM pg_stat_progress_create_index) THEN
    CHECKPOINT;
    RAISE INFO 'made a checkpoint';
  END IF;
  RETURN true;
END $$;
CREATE FUNCTION meddling_cmp(a int, b int) RETURNS int IMMUTABLE
RETURN CASE WHEN a NOT BETWEEN 4100 AND 4130 OR checkpoint_in_load() THEN btint4cmp(a, b) END;
CREATE OPERATOR CLASS meddling_ops FOR TYPE int USING btree AS FUNCTION 1 meddling_cmp;
CHECKPOINT;
});

	for my $how ('', 'CONCURRENTLY')
	{
		for my $checkpoint (0, 1)
		{
			my $case = "$wal_level, checkpoint $checkpoint $how";
			my $logged = $wal_level ne 'minimal' || $how;
			my $opclass = $checkpoint ? 'meddling_ops' : '';

			my (undef, $built, $messages) = $node->psql(
				'postgres', qq{
SET client_min_messages = debug2;
CREATE INDEX $how built ON t (i $opclass) INCLUDE (s);
RESET client_min_messages;
SELECT rows, pg_relation_filepath('built'), pages('built') FROM builds_since(0);
},
				on_error_die => 1);
			my ($rows, $file, $pages) = split /\|/, $built;
			is($rows, 8000, "$case: the engine built it");
			$node->stop('immediate');

			if ($checkpoint)
			{
				like($messages, qr/made a checkpoint/, "$case: in mid-build");
				like($messages, qr/synced index "built"/, "$case: synced")
				  if $logged;
			}
			elsif ($logged)
			{
				# As if the operating system had lost the writes too.
				truncate($node->data_dir . "/$file", 0) or die "truncate: $!";
			}

			$node->start;
			is( $node->safe_psql(
					'postgres',
					q{SELECT pages('built') FROM bt_index_parent_check('built', true)}),
				$pages,
				"$case: the same pages after recovery");
			$node->safe_psql('postgres', 'DROP INDEX built');
		}
	}

	$node->safe_psql('postgres', 'CREATE INDEX reset ON unlogged (i)');
	$node->stop('immediate');
	$node->start;
	is( $node->safe_psql(
			'postgres',
			q{SELECT root FROM bt_metap('reset'), bt_index_parent_check('reset', true)}),
		0,
		"$wal_level: an unlogged index is reset");
	$node->stop;
}

done_testing();
