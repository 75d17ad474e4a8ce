/*
 * incremental_sort.h
 *	  The Incremental Sort node, run by the engine.
 */
#ifndef RUNSORT_SORT_NODES_INCREMENTAL_SORT_H
#define RUNSORT_SORT_NODES_INCREMENTAL_SORT_H

#include "sort_nodes/needs.h"

extern void runsort_incremental_sort_attach(IncrementalSortState *state);

/* For its parent to fill in.  NULL unless "state" is one that we took over. */
extern RunsortNeeds *runsort_incremental_sort_needs(PlanState *state);

#endif /* RUNSORT_SORT_NODES_INCREMENTAL_SORT_H */
