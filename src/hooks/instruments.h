/*
 * instruments.h
 *	  Leaving a sort's figures where EXPLAIN ANALYZE looks for them.
 */
#ifndef RUNSORT_HOOKS_INSTRUMENTS_H
#define RUNSORT_HOOKS_INSTRUMENTS_H

#include "nodes/execnodes.h"

/* The figures for which core has no name. */
typedef struct RunsortMergeFigures
{
	double runs;
	double passes;
	double pool_fill;
} RunsortMergeFigures;

/*
 * As in core, the latest sort of a rescanned node counts.  Unless this is a
 * worker, "*own" gets the figures too.  It starts as NULL.
 */
extern void runsort_instruments_record_sort(SortState *state,
											SharedSortInfo **own,
											TuplesortInstrumentation figures,
											RunsortMergeFigures merge);

/* Withdraw the figures, because core is about to have later ones. */
extern void runsort_instruments_forget_sort(SortState *state,
											SharedSortInfo **own);

/* Returns false if that worker never started, got no rows, or used core. */
extern bool runsort_instruments_read_worker(const SortState *state, int worker,
											RunsortMergeFigures *merge);

/* Count one of an Incremental Sort's "Full-sort" or "Pre-sorted" groups. */
extern void runsort_instruments_record_group(IncrementalSortState *state,
											 bool full_sort,
											 TuplesortInstrumentation figures);

#endif /* RUNSORT_HOOKS_INSTRUMENTS_H */
