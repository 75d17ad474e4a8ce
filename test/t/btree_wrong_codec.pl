# A build with faults planted in exact codecs still leaves only sound indexes.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;
use RunsortNode;
use Test::More;

# Text ties on the lowest bit of each byte and misplaces some first letters.
# Equal numbers part by their scale, which is in the lowest bits of the header.
my $faulty = build_variant(
	[
		'src/key/bytewise.c',
		'words[i] = runsort_load_padded(bytes.data, bytes.length);',
		'words[i] = (runsort_load_padded(bytes.data, bytes.length) & '
		  . '0xFEFEFEFEFEFEFEFE) ^ (offset == 0 && bytes.length > 0 && '
		  . 'bytes.data[0] == \'z\' ? 1UL << 62 : 0);'
	],
	[
		'src/key/numeric.c',
		'any_more |= more;',
		'any_more |= more; words[i] ^= bytes.data[0] >> 7;'
	]);

my $node = start_node(
	'wrong_codec', qq{
dynamic_library_path = '$faulty:\$libdir'
pg_runsort.require = off
}, allows_streaming => 1);
$node->backup('base');
my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($node, 'base', has_streaming => 1);
$standby->start;

# The faults touch every row of "s", but only the last few of "late".
$node->safe_psql(
	'postgres', q{
CREATE TABLE t AS
SELECT i AS id, i % 7 AS g, md5(i::text) COLLATE "C" AS s,
       CASE WHEN i % 5000 = 0 THEN 'z' ELSE '' END ||
         translate(i::text, '0123456789', '02468:<>@B') COLLATE "C" AS late,
       chr(98 + i * 7919 % 11 % 2) COLLATE "C" AS tied,
       round(i % 100 + 1, i % 3) AS n, ARRAY[i * 7919 % 30011] AS a
FROM generate_series(1, 30000) i});

my $again = qr/WARNING:  building index "i" again without pg_runsort/;
my @builds = (
	[ '(s)', $again ],
	[ '(late) WITH (deduplicate_items = off)', $again ],
	[ '(late DESC)', $again ],
	[ '(tied)', $again ],
	[ '(tied, id)', $again ],
	[ '(g, s)', $again ],
	[ '(n)', $again ],
	[ '((a[1:0]), s)', $again ],
	# Before a key that the comparator sorts, a codec is only a guess.
	[ '(s, a)', qr/^$/ ],
	[ '(tied, a)', qr/^$/ ],
	[ '(n, a)', qr/^$/ ],
	[ '(s COLLATE "default", id)', qr/^$/ ]);

for my $way ([ '64MB', 0, '' ], [ '1MB', 0, 'CONCURRENTLY' ], [ '1MB', 2, '' ])
{
	my ($memory, $workers, $concurrently) = @$way;
	my $setup = qq{
SET maintenance_work_mem = '$memory';
ALTER TABLE t SET (parallel_workers = $workers);};

	for my $build (@builds)
	{
		my ($keys, $expected) = @$build;
		my (undef, $checked, $messages) = $node->psql(
			'postgres', qq{$setup
CREATE INDEX $concurrently i ON t $keys;
SELECT count(bt_index_parent_check('i', true));
DROP INDEX i});

		is($checked, 1, "$keys, @$way: the index is sound");
		like($messages, $expected, "$keys, @$way: and whose it is");
	}

	# Rows that wrongly tie lie between the duplicates.
	my (undef, undef, $error) = $node->psql('postgres',
		"$setup CREATE UNIQUE INDEX i ON t (tied) WHERE id IN (2, 4, 5, 7, 8)");
	like($error, qr/ERROR:  could not create unique index/,
		"@$way: a duplicate is found");
}

$node->safe_psql('postgres', 'CREATE UNIQUE INDEX i ON t (late)');
$node->wait_for_catchup($standby);
is($standby->psql('postgres', q{SELECT bt_index_check('i', true)}),
	0, 'a standby gets the second build alone');

done_testing();
