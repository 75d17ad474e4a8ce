/*
 * trimming.h
 *	  Dropping the rows that a bound or a quota rules out, as they come in.
 */
#ifndef RUNSORT_RUNS_TRIMMING_H
#define RUNSORT_RUNS_TRIMMING_H

#include "engine/batch/sieve.h"
#include "engine/runs/run_list.h"

typedef struct RunsortTrimming
{
	RunsortRunList *list;
	RunsortRun *open; /* the rows at the top of the arena */
	int64 due_rows;	  /* trim when the open run has this many */
	int64 unexamined; /* how many of the next rows go in without a look */

	/* For a quota.  Rows are counted here as in the sort's statistics. */
	RunsortSieve sieve;
	bool paying;		/* did the last trim?  If not, there is a census */
	int64 since;		/* that trim, or the start of the census */
	int64 rows_kept;	/* by that trim */
	int64 next_try;		/* no trim before this, since one has failed */
	int unsieved_trims; /* how many more are to leave no cutoffs */
} RunsortTrimming;

extern void runsort_trimming_begin(RunsortTrimming *trimming,
								   RunsortRunList *list, RunsortRun *open);
extern void runsort_trimming_end(RunsortTrimming *trimming);

/* Look at a new row, once "unexamined" has run out.  Is it of no use? */
extern bool runsort_trimming_rejects(RunsortTrimming *trimming,
									 RunsortNewRow *row);

/* While the sieve has cutoffs: drop the rows of no use from a short list. */
static inline int
runsort_trimming_filter(RunsortTrimming *trimming, RunsortNewRow *rows,
						int count)
{
	const RunsortArena *arena = trimming->list->arena;

	return runsort_sieve_filter(
		&trimming->sieve, arena->base + arena->top - trimming->open->bytes,
		rows, count);
}

/* The open run, or all memory, is full.  Is a trim better than a new run? */
extern bool runsort_trimming_may_make_room(const RunsortTrimming *trimming,
										   bool memory_full);

/* This compares rows, so call it in the order's context. */
extern void runsort_trim(RunsortTrimming *trimming);

/* Report that the open run was closed, and that rows have gone to tape. */
extern void runsort_trimming_note_closing(RunsortTrimming *trimming);
extern void runsort_trimming_note_spill(RunsortTrimming *trimming);

#endif /* RUNSORT_RUNS_TRIMMING_H */
