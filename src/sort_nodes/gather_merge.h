/*
 * gather_merge.h
 *	  A Gather Merge and the Sort under it, run as one parallel sort.
 */
#ifndef RUNSORT_SORT_NODES_GATHER_MERGE_H
#define RUNSORT_SORT_NODES_GATHER_MERGE_H

#include "executor/execdesc.h"

#include "sort_nodes/sort.h"

/* These do nothing unless the plan is of that shape, and the Sort is ours. */
extern void runsort_gather_merge_attach(GatherMergeState *state);
extern void runsort_gather_merge_attach_worker(QueryDesc *query);

/* The Sort whose rows "state" may pass on as they are, or NULL. */
extern RunsortSortNode *runsort_gather_merge_sort(PlanState *state);

#endif /* RUNSORT_SORT_NODES_GATHER_MERGE_H */
