/*
 * incremental_sort.h
 *	  The Incremental Sort node, run by the engine.
 */
#ifndef RUNSORT_SORT_NODES_INCREMENTAL_SORT_H
#define RUNSORT_SORT_NODES_INCREMENTAL_SORT_H

#include "nodes/execnodes.h"

extern void runsort_incremental_sort_attach(IncrementalSortState *state);

#endif /* RUNSORT_SORT_NODES_INCREMENTAL_SORT_H */
