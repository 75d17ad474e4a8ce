/*
 * extra_passes.h
 *	  Merging runs into longer ones, when there are too many for one merge.
 */
#ifndef RUNSORT_MERGE_EXTRA_PASSES_H
#define RUNSORT_MERGE_EXTRA_PASSES_H

#include "engine/runs/run_list.h"

extern void runsort_extra_passes_shorten_list(RunsortRunList *list);
extern void runsort_extra_passes_fit_pool(RunsortRunList *list);

#endif /* RUNSORT_MERGE_EXTRA_PASSES_H */
