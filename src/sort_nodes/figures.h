/*
 * figures.h
 *	  The engine's figures in EXPLAIN ANALYZE.
 */
#ifndef RUNSORT_SORT_NODES_FIGURES_H
#define RUNSORT_SORT_NODES_FIGURES_H

#include "compat.h"
#include "engine/options.h"
#include "hooks/instruments.h"

/* A sort's method and space, as EXPLAIN can print them. */
extern TuplesortInstrumentation
runsort_figures_for_core(const RunsortStats *stats);
extern RunsortMergeFigures runsort_figures_of_merge(const RunsortStats *stats);

/* Print what core has not of this process's sort, and then of the workers'. */
extern void runsort_figures_explain_own(const SortState *state,
										const SharedSortInfo *own,
										const RunsortStats *stats,
										ExplainState *es);
extern void runsort_figures_explain_workers(const SortState *state,
											ExplainState *es);

#endif /* RUNSORT_SORT_NODES_FIGURES_H */
