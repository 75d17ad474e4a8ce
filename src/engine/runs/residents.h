/*
 * residents.h
 *	  Sorting the runs that are in memory, and moving them to tape.
 */
#ifndef RUNSORT_RUNS_RESIDENTS_H
#define RUNSORT_RUNS_RESIDENTS_H

#include "engine/runs/run_list.h"

/*
 * Sort one, as far as runsort_order_sort() does for "from" and "to".  It need
 * not be in the list.  The arena must be free from "entries" on.
 */
extern RunsortBatch runsort_resident_sort(RunsortRunList *list,
										  const RunsortRun *run,
										  RunsortEntry *entries, Size from,
										  Size to);

/* The rest need every row in the arena to be in the list. */

/* Sort them all where they are.  Returns the end of their entries. */
extern char *runsort_residents_sort(RunsortRunList *list);

/* Write the newest until the rest take at most "keep" bytes with entries. */
extern void runsort_residents_spill(RunsortRunList *list, Size keep);

static inline Size
runsort_residents_size(const RunsortRunList *list)
{
	return runsort_size_with_entries(list->arena->top, list->resident_rows);
}

#endif /* RUNSORT_RUNS_RESIDENTS_H */
