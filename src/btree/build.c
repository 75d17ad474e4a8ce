/*
 * build.c
 *	  A btree build from start to finish.
 *
 * The table is scanned (scan.c) into a sort (spool.c), perhaps with the help of
 * workers (parallel.c).  The sorted rows become index tuples (load.c), which
 * fill pages (tree.c), which go to the file and the WAL (page_writer.c).
 *
 * All memory is in one context that ends with the build.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/memutils.h"

#include "btree/build.h"
#include "btree/load.h"
#include "btree/parallel.h"
#include "btree/scan.h"
#include "coverage.h"

static void
report_phase(int phase)
{
	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, phase);
}

static void
report_end_of_scan(int64 index_tuples)
{
	const int counters[] = {PROGRESS_CREATEIDX_TUPLES_TOTAL,
							PROGRESS_SCAN_BLOCKS_TOTAL,
							PROGRESS_SCAN_BLOCKS_DONE};
	const int64 values[] = {index_tuples, 0, 0};

	pgstat_progress_update_multi_param(lengthof(counters), counters, values);
}

/*
 * Either a codec is wrong, and core will do better, or the comparator
 * contradicts itself, which core lets pass.
 */
static IndexBuildResult *
start_again_in_core(Relation heap, Relation index, IndexInfo *info,
					RunsortHistoryLine *line)
{
	(void) runsort_coverage_admit(RUNSORT_FOR_INDEX, RUNSORT_ORDER_NOT_PROVED,
								  line);
	ereport(
		WARNING,
		errmsg("building index \"%s\" again without pg_runsort",
			   RelationGetRelationName(index)),
		errdetail(
			"The sorted entries were not in the order of the operator class."),
		errhint("Please report this to the maintainers of pg_runsort."));
	return btbuild(heap, index, info);
}

IndexBuildResult *
runsort_btree_build(Relation heap, Relation index, IndexInfo *info, Oid role)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	RunsortHistoryLine line = {.kind = "index", .role = role};
	RunsortParallel *parallel = NULL;
	RunsortSpool spool;
	MemoryContext context;
	MemoryContext caller_context;
	bool loaded;

	if (RelationGetNumberOfBlocks(index) != 0)
		elog(ERROR, "index \"%s\" already contains data",
			 RelationGetRelationName(index));

	context = AllocSetContextCreate(
		CurrentMemoryContext, "pg_runsort index build", ALLOCSET_DEFAULT_SIZES);
	caller_context = MemoryContextSwitchTo(context);

	report_phase(PROGRESS_BTREE_PHASE_INDEXBUILD_TABLESCAN);
	if (info->ii_ParallelWorkers > 0)
		parallel = runsort_parallel_begin(heap, index, info);
	if (parallel)
		runsort_parallel_scan(parallel, &spool);
	else
		runsort_scan_serial(heap, index, info, &spool);
	report_end_of_scan(spool.totals.index_tuples);

	report_phase(PROGRESS_BTREE_PHASE_PERFORMSORT_1);
	runsort_sort(spool.sort);

	report_phase(PROGRESS_BTREE_PHASE_LEAF_LOAD);
	loaded = runsort_load_index(heap, index, info, &spool);

	/* Workers do not end until their items have been read. */
	if (loaded)
		runsort_history_finish(&line, runsort_stats(spool.sort));
	else if (parallel)
		runsort_skip(spool.sort, PG_INT64_MAX);
	runsort_spool_end(&spool);
	if (parallel)
		runsort_parallel_end(parallel);

	MemoryContextSwitchTo(caller_context);
	MemoryContextDelete(context);
	if (!loaded)
		return start_again_in_core(heap, index, info, &line);

	info->ii_BrokenHotChain |= spool.totals.broken_hot_chain;
	result->heap_tuples = spool.totals.heap_tuples;
	result->index_tuples = (double) spool.totals.index_tuples;
	return result;
}
