/*
 * instruments.c
 *	  Leaving a sort's figures where EXPLAIN ANALYZE looks for them.
 *
 * Device: the lone worker.  EXPLAIN takes a process's own figures from a
 * Tuplesortstate, which is opaque, and those of workers from the node's
 * shared_info, which is not.  So a serial sort attaches a shared_info of its
 * own, for one worker.  With no real ones about, it prints as the node's own.
 *
 * Device: spare counters.  Nothing else of a worker's reaches the leader but
 * its Instrumentation, so it sends our own figures in the three counters that a
 * Sort does not use.  Core adds those up if a Gather is rescanned, so they are
 * sent as totals over the loops, and read as averages like the rest.
 */
#include "postgres.h"

#include "access/parallel.h"

#include "hooks/instruments.h"

static void
record_in_worker(SortState *state, TuplesortInstrumentation figures,
				 RunsortMergeFigures merge)
{
	Instrumentation *counters = state->ss.ps.instrument;
	double loops = counters->nloops + 1; /* this one has not been counted */

	Assert(ParallelWorkerNumber < state->shared_info->num_workers);
	state->shared_info->sinstrument[ParallelWorkerNumber] = figures;

	/* Core would count a qual's rejections here. */
	Assert(state->ss.ps.qual == NULL);
	counters->ntuples2 = merge.runs * loops;
	counters->nfiltered1 = merge.passes * loops;
	counters->nfiltered2 = merge.pool_fill * loops;
}

bool
runsort_instruments_read_worker(const SortState *state, int worker,
								RunsortMergeFigures *merge)
{
	const Instrumentation *counters =
		&state->ss.ps.worker_instrument->instrument[worker];

	if (counters->ntuples2 == 0)
		return false;
	merge->runs = counters->ntuples2 / counters->nloops;
	merge->passes = counters->nfiltered1 / counters->nloops;
	merge->pool_fill = counters->nfiltered2 / counters->nloops;
	return true;
}

void
runsort_instruments_record_sort(SortState *state, SharedSortInfo **own,
								TuplesortInstrumentation figures,
								RunsortMergeFigures merge)
{
	/* Or else EXPLAIN would print core's figures as well. */
	Assert(!state->sort_Done);

	if (state->am_worker && state->shared_info != NULL)
	{
		record_in_worker(state, figures, merge);
		return;
	}

	if (*own == NULL)
	{
		*own = MemoryContextAlloc(state->ss.ps.state->es_query_cxt,
								  offsetof(SharedSortInfo, sinstrument) +
									  sizeof(TuplesortInstrumentation));
		(*own)->num_workers = 1;
	}
	(*own)->sinstrument[0] = figures;

	if (state->shared_info == NULL)
		state->shared_info = *own;
}

void
runsort_instruments_forget_sort(SortState *state, SharedSortInfo **own)
{
	if (*own == NULL)
		return;

	if (state->shared_info == *own)
		state->shared_info = NULL;
	pfree(*own);
	*own = NULL;
}

void
runsort_instruments_record_group(IncrementalSortState *state, bool full_sort,
								 TuplesortInstrumentation figures)
{
	IncrementalSortInfo *info = &state->incsort_info;
	IncrementalSortGroupInfo *groups;

	if (state->am_worker && state->shared_info != NULL)
	{
		Assert(ParallelWorkerNumber < state->shared_info->num_workers);
		info = &state->shared_info->sinfo[ParallelWorkerNumber];
	}
	groups = full_sort ? &info->fullsortGroupInfo : &info->prefixsortGroupInfo;

	groups->groupCount++;
	groups->sortMethods |= figures.sortMethod;
	if (figures.spaceType == SORT_SPACE_TYPE_DISK)
	{
		groups->totalDiskSpaceUsed += figures.spaceUsed;
		groups->maxDiskSpaceUsed =
			Max(groups->maxDiskSpaceUsed, figures.spaceUsed);
	}
	else
	{
		groups->totalMemorySpaceUsed += figures.spaceUsed;
		groups->maxMemorySpaceUsed =
			Max(groups->maxMemorySpaceUsed, figures.spaceUsed);
	}
}
