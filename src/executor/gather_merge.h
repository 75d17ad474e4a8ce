/*
 * gather_merge.h
 *	  A Gather Merge and the Sort under it, run as one parallel sort.
 */
#ifndef RUNSORT_GATHER_MERGE_H
#define RUNSORT_GATHER_MERGE_H

#include "executor/execdesc.h"

#include "executor/sort_node.h"

/* These do nothing unless the plan is of that shape, and the Sort is ours. */
extern void runsort_gather_merge_attach(GatherMergeState *state);
extern void runsort_gather_merge_attach_worker(QueryDesc *query);

/* Is this the leader's Sort, with workers that are sending it their rows? */
extern bool runsort_gather_merge_is_active(const RunsortSortNode *node);

/* Give such a Sort the rows of all the processes. */
extern void runsort_gather_merge_fill(RunsortSortNode *node);

#endif /* RUNSORT_GATHER_MERGE_H */
