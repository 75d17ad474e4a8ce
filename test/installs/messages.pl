# A build that lacks something names the package to install.  Runs beside a clone.
use strict;
use warnings FATAL => 'all';

use Test::More;

my ($pg_config) = @ARGV;

for (
	[ 'postgresql-server-dev', 'PG_CONFIG=/nonexistent' ],
	[ 'libhwy-dev', 'PKG_CONFIG=false' ],
	[ 'g++', 'CXX=/nonexistent' ])
{
	my ($package, $variable) = @$_;
	my @output = `make -n -C clone PG_CONFIG=$pg_config $variable 2>&1`;

	is(scalar(grep { /install \Q$package/ } @output),
		1, "a build that lacks $package says so")
	  or diag(@output);
}

done_testing();
