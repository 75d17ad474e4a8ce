# What coverage.c answers when it is asked with no executor, as by a planner.
use strict;
use warnings FATAL => 'all';

use RunsortNode;
use Test::More;

my $library = build_variant(
	[
		'src/pg_runsort.c', 'RUNSORT_MODULE_MAGIC;', q{RUNSORT_MODULE_MAGIC;
#include "coverage.h"
#include "key/catalog.h"

PG_FUNCTION_INFO_V1(ask);

Datum
ask(PG_FUNCTION_ARGS)
{
	static const char *const kinds[] = {"compared", "guessed", "exact", "integer"};
	RunsortKeyDef keys[2];
	RunsortAnswer answer;

	for (int i = 0; i < 2; i++)
		keys[i] = runsort_key_from_operator(i, PG_GETARG_OID(i), PG_GET_COLLATION(), false);
	answer = runsort_coverage_ask(PG_GETARG_INT32(2), PG_GETARG_INT32(3), keys, 2);
	PG_RETURN_TEXT_P(cstring_to_text(answer.taken ? kinds[answer.key_kind] :
									 answer.reason ? answer.reason : "off"));
}}
	]);

my $node = start_node('coverage', "dynamic_library_path = '$library:\$libdir'");
$node->safe_psql(
	'postgres', q{
CREATE FUNCTION ask(regoperator, regoperator, purpose int, obstacle int, text) RETURNS text
LANGUAGE C AS 'pg_runsort'});

# The keys are an integer and then one of this type.
sub ask
{
	my ($type, %with) = @_;
	my ($setup, $purpose, $obstacle, $collation) =
	  map { $with{ $_->[0] } // $_->[1] }
	  [ setup => '' ], [ purpose => 0 ], [ obstacle => 0 ], [ collation => 'C' ];

	return $node->safe_psql(
		'postgres', qq{$setup;
SELECT ask('<(int, int)', '>($type, $type)', $purpose, $obstacle, '' COLLATE "$collation")
WHERE last_line() = 0});
}

is(ask('date'), 'integer', 'plain integers');
is(ask('text'), 'exact', 'the slowest key counts');
is(ask('text', collation => 'en_US'), 'guessed', 'with its collation');
is(ask('tsquery'), 'compared', 'a key with no codec');
is(ask('date', obstacle => 1), 'another extension has taken it over',
	'an obstacle is named, and is no error under pg_runsort.require');
is(ask('date', setup => 'SET pg_runsort.enabled = off'), 'off', 'the switch');

my $no_builds = 'SET pg_runsort.index_builds = off';
is(ask('date', setup => $no_builds, purpose => 1), 'off', 'that for builds');
is(ask('date', setup => $no_builds), 'integer', 'leaves queries alone');

done_testing();
