/*
 * pg_runsort.c
 *	  The library's entry point.
 *
 * Nothing here needs shared memory, so the library may be loaded at any time.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "catalog/pg_am.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/guc.h"

#include "btree/build.h"
#include "compat.h"
#include "engine/batch/kernel.h"
#include "hooks/executor.h"
#include "hooks/index_build.h"
#include "key/corrupt.h"
#include "parallel/handshake.h"
#include "settings.h"
#include "sort_nodes/takeover.h"

RUNSORT_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(pg_runsort_version);

/* The index types whose builds we take over. */
static const RunsortIndexMethod index_methods[] = {
	{BTREE_AM_OID, btbuild, runsort_btree_build},
};

void
_PG_init(void)
{
	runsort_settings_init();
	runsort_corrupt_init();
	runsort_handshake_init();
	MarkGUCPrefixReserved("pg_runsort");

	runsort_executor_init(runsort_takeover_node, runsort_takeover_query);
	runsort_index_build_init(index_methods, lengthof(index_methods));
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
