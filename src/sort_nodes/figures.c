/*
 * figures.c
 *	  The engine's figures in EXPLAIN ANALYZE.
 */
#include "postgres.h"

#include "sort_nodes/figures.h"

/* Core's names are the only ones that EXPLAIN can print. */
TuplesortInstrumentation
runsort_figures_for_core(const RunsortStats *stats)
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

RunsortMergeFigures
runsort_figures_of_merge(const RunsortStats *stats)
{
	return (RunsortMergeFigures) {.runs = (double) stats->runs,
								  .passes = stats->merge_passes,
								  .pool_fill = stats->pool_fill};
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
explain_merge_figures(const char *label, RunsortMergeFigures figures,
					  ExplainState *es)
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

void
runsort_figures_explain_own(const SortState *state, const SharedSortInfo *own,
							const RunsortStats *stats, ExplainState *es)
{
	/* Core has printed this line unless shared_info is the workers'. */
	if (own != state->shared_info)
		explain_figures(&own->sinstrument[0], es);
	explain_merge_figures("Runsort", runsort_figures_of_merge(stats), es);
}

/* Core has closed its "Workers" group by now, so we need one of our own. */
void
runsort_figures_explain_workers(const SortState *state, ExplainState *es)
{
	ExplainOpenGroup("Runsort Workers", "Runsort Workers", false, es);
	for (int n = 0; n < state->ss.ps.worker_instrument->num_workers; n++)
	{
		RunsortMergeFigures figures;

		if (!runsort_instruments_read_worker(state, n, &figures))
			continue;

		ExplainOpenGroup("Worker", NULL, true, es);
		if (es->format != EXPLAIN_FORMAT_TEXT)
			ExplainPropertyInteger("Worker Number", NULL, n, es);
		explain_merge_figures(
			es->hide_workers ? "Runsort" : psprintf("Runsort Worker %d", n),
			figures, es);
		ExplainCloseGroup("Worker", NULL, true, es);
	}
	ExplainCloseGroup("Runsort Workers", "Runsort Workers", false, es);
}
