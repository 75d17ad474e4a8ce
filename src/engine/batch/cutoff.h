/*
 * cutoff.h
 *	  For a top-N sort: a row that at least N of those seen do not come after.
 *
 * A new row that does not come before the cutoff cannot be in the result.
 */
#ifndef RUNSORT_BATCH_CUTOFF_H
#define RUNSORT_BATCH_CUTOFF_H

#include "engine/batch/order.h"

#define RUNSORT_MAX_FENCES 64

/* A copy of a row, and how many rows on tape are known not to come after it. */
typedef struct RunsortFence
{
	char *row;
	int64 weight;
} RunsortFence;

typedef struct RunsortCutoff
{
	char *row; /* NULL until one is known */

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

static inline bool
runsort_cutoff_rejects(const RunsortCutoff *cutoff, RunsortOrder *order,
					   const Datum *values, const bool *isnull)
{
	for (int i = 0; i < order->nkeys; i++)
	{
		RunsortOrderKey *key = &order->keys[i];
		int column = key->column->index;
		int result = runsort_order_compare_value(
			order, key, cutoff->row, values[column], isnull[column]);

		if (result != 0)
			return result < 0;
	}
	return true;
}

#endif /* RUNSORT_BATCH_CUTOFF_H */
