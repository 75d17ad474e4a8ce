/*
 * gather_merge.h
 *	  A Gather Merge and the Sort under it, run as one parallel sort.
 */
#ifndef RUNSORT_SORT_NODES_GATHER_MERGE_H
#define RUNSORT_SORT_NODES_GATHER_MERGE_H

#include "executor/execdesc.h"

/* These do nothing unless the plan is of that shape, and the Sort is ours. */
extern void runsort_gather_merge_attach(GatherMergeState *state);
extern void runsort_gather_merge_attach_worker(QueryDesc *query);

#endif /* RUNSORT_SORT_NODES_GATHER_MERGE_H */
