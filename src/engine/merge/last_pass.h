/*
 * last_pass.h
 *	  Preparing the merge that feeds the caller.
 */
#ifndef RUNSORT_MERGE_LAST_PASS_H
#define RUNSORT_MERGE_LAST_PASS_H

#include "engine/merge/merge.h"
#include "engine/runs/run_list.h"

extern void runsort_last_pass_sort_early(RunsortRunList *list);
extern void runsort_last_pass_begin(RunsortMerge *merge, RunsortRunList *list);

#endif /* RUNSORT_MERGE_LAST_PASS_H */
