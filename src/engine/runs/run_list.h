/*
 * run_list.h
 *	  A sort's closed runs, in the order of their input.
 */
#ifndef RUNSORT_RUNS_RUN_LIST_H
#define RUNSORT_RUNS_RUN_LIST_H

#include "engine/batch/cutoff.h"
#include "engine/batch/tally.h"
#include "engine/resources/arena.h"
#include "engine/runs/row_writer.h"
#include "engine/runs/run.h"

typedef struct RunsortRunList
{
	RunsortJob *job;
	RunsortArena *arena;	 /* where the residents lie, in the list's order */
	RunsortOrder *own_order; /* of one process's rows */
	RunsortOrder *whole_order; /* of several processes' rows */

	RunsortRun *runs;
	int count;
	int allocated;

	double total_size;	   /* of every run so far, with entries */
	Size run_size;		   /* what runs should have, with entries */
	int64 resident_rows;   /* in all the residents */
	bool residents_sorted; /* do their entries lie above the rows? */
	bool has_streams;	   /* has any run come from another process? */

	RunsortCutoff cutoff; /* of a top-N sort */
	RunsortTally tally;	  /* of the rows that are leaving, if it takes one */
	RunsortTapes tapes;
	RunsortRowWriter writer;
} RunsortRunList;

/* Set up a zeroed list, which then serves any number of sorts. */
extern void runsort_run_list_init(RunsortRunList *list, RunsortArena *arena,
								  RunsortOrder *own_order,
								  RunsortOrder *whole_order);
extern void runsort_run_list_begin(RunsortRunList *list);
extern void runsort_run_list_end(RunsortRunList *list);

extern void runsort_run_list_append(RunsortRunList *list, RunsortRun run);
extern void runsort_run_list_remove(RunsortRunList *list, int first, int count);
extern bool runsort_run_list_reopen(RunsortRunList *list, RunsortRun *run);
extern bool runsort_run_list_join(RunsortRunList *list, int position);
extern void runsort_run_list_coalesce(RunsortRunList *list, Size run_size);
extern uint32 runsort_run_list_widest(const RunsortRunList *list);

static inline bool
runsort_run_list_is_full(const RunsortRunList *list)
{
	return list->count >= list->job->budget.max_runs;
}

static inline bool
runsort_run_list_has_spilled(const RunsortRunList *list)
{
	return list->tapes.file.size > 0;
}

/* A run's size with its entries. */
static inline Size
runsort_run_size(const RunsortRun *run)
{
	return runsort_size_with_entries(run->bytes, run->rows);
}

#endif /* RUNSORT_RUNS_RUN_LIST_H */
