/*
 * sort_explain.c
 *	  The engine's figures in EXPLAIN ANALYZE.
 *
 * EXPLAIN takes a process's own figures from a Tuplesortstate, which is opaque,
 * and those of workers from the node's shared_info, which is not.  A worker
 * fills in its entry there.  A serial sort attaches a private shared_info of
 * one entry: with no workers about, that prints as the node's own line.  The
 * leader of a parallel sort can do neither, and needs explain_per_node_hook.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "commands/explain.h"

#include "compat.h"
#include "executor/sort_explain.h"

static explain_per_node_hook_type next_explain_node = NULL;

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

/* Add the leader's line to a Sort whose shared_info is the workers'. */
static void
explain_node(PlanState *state, List *ancestors, const char *relationship,
			 const char *plan_name, ExplainState *es)
{
	RunsortSortNode *node = runsort_sort_node_find(state);

	if (es->analyze && node != NULL && node->local_info != NULL &&
		node->local_info != node->state->shared_info)
		explain_figures(&node->local_info->sinstrument[0], es);

	if (next_explain_node != NULL)
		next_explain_node(state, ancestors, relationship, plan_name, es);
}

void
runsort_sort_explain_init(void)
{
	next_explain_node = runsort_swap_explain_per_node_hook(explain_node);
}
