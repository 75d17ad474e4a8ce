/*
 * cutoff.h
 *	  For a top-N sort: a row that at least N of those seen do not come after.
 *
 * A new row that does not come before the cutoff cannot be in the result.
 */
#ifndef RUNSORT_BATCH_CUTOFF_H
#define RUNSORT_BATCH_CUTOFF_H

#include "engine/batch/order.h"
#include "engine/row/new_row.h"

#define RUNSORT_MAX_FENCES 64

/* A copy of a row, and how many rows on tape are known not to come after it. */
typedef struct RunsortFence
{
	char *row;
	int64 weight;
} RunsortFence;

typedef struct RunsortCutoff
{
	char *row;				 /* NULL until one is known */
	NullableDatum first_key; /* the row's, detoasted */
	void *detoasted;		 /* if that took a copy */
	int64 streak; /* the rows that it has tested since it last rejected one */

	/* In order.  No row is counted by two of them. */
	RunsortFence *fences;
	int nfences;

	int64 kept_rows; /* of the runs added so far */
} RunsortCutoff;

/* These allocate in "context". */
extern void runsort_cutoff_lower(RunsortCutoff *cutoff, RunsortOrder *order,
								 const char *row, MemoryContext context);
extern void runsort_cutoff_add_run(RunsortCutoff *cutoff, RunsortOrder *order,
								   RunsortBatch *run, int64 bound,
								   Size max_bytes, MemoryContext context);
extern void runsort_cutoff_forget(RunsortCutoff *cutoff);

extern bool runsort_cutoff_rejects(RunsortCutoff *cutoff, RunsortOrder *order,
								   const RunsortNewRow *row);

/* List the rows that their first keys do not rule out.  Returns how many. */
extern int runsort_cutoff_sift(RunsortCutoff *cutoff, RunsortOrder *order,
							   const Datum *values, const bool *isnull,
							   int count, int *kept);

/* After so many new rows in a row have beaten the cutoff, more are likely. */
#define RUNSORT_WINNING_STREAK 32

/* Is there a cutoff that has lately been rejecting rows? */
static inline bool
runsort_cutoff_is_strict(const RunsortCutoff *cutoff)
{
	return cutoff->row != NULL && cutoff->streak < RUNSORT_WINNING_STREAK;
}

#endif /* RUNSORT_BATCH_CUTOFF_H */
