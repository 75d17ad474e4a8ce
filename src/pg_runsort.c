/*
 * pg_runsort.c
 *	  The library's entry point.
 *
 * Nothing here needs shared memory, so the library may be loaded at any time.
 */
#include "postgres.h"

#include "funcapi.h"
#include "utils/builtins.h"

#include "btree/intercept.h"
#include "compat.h"
#include "engine/runsort.h"
#include "executor/takeover.h"
#include "key/corrupt.h"
#include "settings.h"

RUNSORT_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(pg_runsort_version);

void
_PG_init(void)
{
	runsort_corrupt_init();
	runsort_settings_init();
	runsort_takeover_init();
	runsort_btree_init();
}

Datum
pg_runsort_version(PG_FUNCTION_ARGS)
{
	Datum values[] = {CStringGetTextDatum(RUNSORT_VERSION),
					  CStringGetTextDatum(runsort_kernel_name())};
	bool isnull[lengthof(values)] = {false};
	TupleDesc desc;

	if (get_call_result_type(fcinfo, NULL, &desc) != TYPEFUNC_COMPOSITE ||
		desc->natts != lengthof(values))
		elog(ERROR, "incorrect number of output arguments");

	PG_RETURN_DATUM(HeapTupleGetDatum(
		heap_form_tuple(BlessTupleDesc(desc), values, isnull)));
}
