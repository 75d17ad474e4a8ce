/*
 * sort_explain.c
 *	  The engine's figures in EXPLAIN ANALYZE.
 *
 * EXPLAIN takes a process's own figures from a Tuplesortstate, which is opaque,
 * and those of workers from the node's shared_info, which is not.  A worker
 * fills in its entry there.  A serial sort attaches a private shared_info of
 * one entry: with no workers about, that prints as the node's own line.  The
 * leader of a parallel sort can do neither, and needs explain_per_node_hook.
 *
 * That hook also prints the figures for which core has no name.  A worker sends
 * them in the three counters of its Instrumentation that a Sort does not use.
 * Core adds those up if a Gather is rescanned, so they are sent as totals over
 * the loops, and printed as averages like the rest of EXPLAIN's.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "commands/explain.h"

#include "compat.h"
#include "executor/sort_explain.h"

static explain_per_node_hook_type next_explain_node = NULL;

typedef struct MergeFigures
{
	double runs;
	double passes;
	double pool_fill;
} MergeFigures;

static void
send_merge_figures(Instrumentation *counters, const RunsortStats *stats)
{
	double loops = counters->nloops + 1; /* this one has not been counted */

	counters->ntuples2 = (double) stats->runs * loops;
	counters->nfiltered1 = stats->merge_passes * loops;
	counters->nfiltered2 = stats->pool_fill * loops;
}

static MergeFigures
received_merge_figures(const Instrumentation *counters)
{
	return (MergeFigures) {.runs = counters->ntuples2 / counters->nloops,
						   .passes = counters->nfiltered1 / counters->nloops,
						   .pool_fill =
							   counters->nfiltered2 / counters->nloops};
}

/* Core's names are the only ones that EXPLAIN can print. */
TuplesortInstrumentation
runsort_sort_explain_figures(const RunsortStats *stats)
{
	TuplesortInstrumentation figures;
	int64 bytes;

	if (stats->temp_bytes > 0)
	{
		figures.sortMethod = stats->materialized ? SORT_TYPE_EXTERNAL_SORT :
												   SORT_TYPE_EXTERNAL_MERGE;
		figures.spaceType = SORT_SPACE_TYPE_DISK;
		bytes = stats->temp_bytes;
	}
	else
	{
		figures.sortMethod =
			stats->top_n ? SORT_TYPE_TOP_N_HEAPSORT : SORT_TYPE_QUICKSORT;
		figures.spaceType = SORT_SPACE_TYPE_MEMORY;
		bytes = stats->peak_memory;
	}
	figures.spaceUsed = (bytes + 1023) / 1024;
	return figures;
}

void
runsort_sort_explain_record(RunsortSortNode *node, const RunsortStats *stats)
{
	SortState *state = node->state;

	if (state->am_worker && state->shared_info != NULL)
	{
		Assert(ParallelWorkerNumber < state->shared_info->num_workers);
		state->shared_info->sinstrument[ParallelWorkerNumber] =
			runsort_sort_explain_figures(stats);
		send_merge_figures(state->ss.ps.instrument, stats);
		return;
	}

	if (node->local_info == NULL)
	{
		node->local_info =
			MemoryContextAlloc(state->ss.ps.state->es_query_cxt,
							   offsetof(SharedSortInfo, sinstrument) +
								   sizeof(TuplesortInstrumentation));
		node->local_info->num_workers = 1;
	}
	node->local_info->sinstrument[0] = runsort_sort_explain_figures(stats);

	if (state->shared_info == NULL)
		state->shared_info = node->local_info;
}

void
runsort_sort_explain_forget(RunsortSortNode *node)
{
	if (node->local_info == NULL)
		return;

	if (node->state->shared_info == node->local_info)
		node->state->shared_info = NULL;
	pfree(node->local_info);
	node->local_info = NULL;
}

/* The wording is that of show_sort_info, which tools parse. */
static void
explain_figures(const TuplesortInstrumentation *figures, ExplainState *es)
{
	const char *method = tuplesort_method_name(figures->sortMethod);
	const char *space = tuplesort_space_type_name(figures->spaceType);

	if (es->format == EXPLAIN_FORMAT_TEXT)
		ExplainPropertyText("Sort Method",
							psprintf("%s  %s: " INT64_FORMAT "kB", method,
									 space, figures->spaceUsed),
							es);
	else
	{
		ExplainPropertyText("Sort Method", method, es);
		ExplainPropertyInteger("Sort Space Used", "kB", figures->spaceUsed, es);
		ExplainPropertyText("Sort Space Type", space, es);
	}
}

static void
explain_merge_figures(const char *label, MergeFigures figures, ExplainState *es)
{
	if (es->format == EXPLAIN_FORMAT_TEXT)
		ExplainPropertyText(
			label,
			psprintf("runs=%.0f merge_passes=%.0f pool_fill=%.2f", figures.runs,
					 figures.passes, figures.pool_fill),
			es);
	else
	{
		ExplainPropertyFloat("Runsort Runs", NULL, figures.runs, 0, es);
		ExplainPropertyFloat("Runsort Merge Passes", NULL, figures.passes, 0,
							 es);
		ExplainPropertyFloat("Runsort Pool Fill", NULL, figures.pool_fill, 2,
							 es);
	}
}

static void
explain_leader(RunsortSortNode *node, ExplainState *es)
{
	const RunsortStats *stats = runsort_stats(node->sort);
	MergeFigures figures = {.runs = (double) stats->runs,
							.passes = stats->merge_passes,
							.pool_fill = stats->pool_fill};

	/* Core has printed this line unless shared_info is the workers'. */
	if (node->local_info != node->state->shared_info)
		explain_figures(&node->local_info->sinstrument[0], es);
	explain_merge_figures("Runsort", figures, es);
}

/* Core has closed its "Workers" group by now, so we need one of our own. */
static void
explain_workers(const WorkerInstrumentation *workers, ExplainState *es)
{
	ExplainOpenGroup("Runsort Workers", "Runsort Workers", false, es);
	for (int n = 0; n < workers->num_workers; n++)
	{
		const Instrumentation *counters = &workers->instrument[n];

		/* No runs: it never started, got no rows, or left them to core. */
		if (counters->ntuples2 == 0)
			continue;

		ExplainOpenGroup("Worker", NULL, true, es);
		if (es->format != EXPLAIN_FORMAT_TEXT)
			ExplainPropertyInteger("Worker Number", NULL, n, es);
		explain_merge_figures(
			es->hide_workers ? "Runsort" : psprintf("Runsort Worker %d", n),
			received_merge_figures(counters), es);
		ExplainCloseGroup("Worker", NULL, true, es);
	}
	ExplainCloseGroup("Runsort Workers", "Runsort Workers", false, es);
}

static void
explain_node(PlanState *state, List *ancestors, const char *relationship,
			 const char *plan_name, ExplainState *es)
{
	RunsortSortNode *node = runsort_sort_node_find(state);

	if (es->analyze && node != NULL)
	{
		if (node->local_info != NULL)
			explain_leader(node, es);
		if (state->worker_instrument != NULL)
			explain_workers(state->worker_instrument, es);
	}

	if (next_explain_node != NULL)
		next_explain_node(state, ancestors, relationship, plan_name, es);
}

void
runsort_sort_explain_init(void)
{
	next_explain_node = runsort_swap_explain_per_node_hook(explain_node);
}
