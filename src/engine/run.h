/*
 * run.h
 *	  A run: consecutive input rows that are, or will be, sorted together.
 */
#ifndef RUNSORT_RUN_H
#define RUNSORT_RUN_H

#include "engine/batch.h"
#include "engine/tape.h"

typedef struct RunsortRun
{
	int64 rows;
	uint32 widest; /* the size of its largest row */
	int merges;	   /* that its rows have been through */

	/* NULL if the run is in memory.  "tape" then says where in the arena. */
	RunsortFile *file;
	RunsortTape tape;

	/* In memory, once sorted. */
	RunsortEntry *entries;
} RunsortRun;

static inline bool
runsort_run_in_memory(const RunsortRun *run)
{
	return run->file == NULL;
}

/* The rows of a run in memory, once it is sorted. */
static inline RunsortBatch
runsort_run_entries(const RunsortRun *run, const RunsortLayout *layout,
					const char *arena)
{
	RunsortBatch batch;

	runsort_batch_init(&batch, layout, arena + run->tape.extent.offset,
					   run->tape.extent.length, run->entries);
	batch.count = run->rows;
	return batch;
}

#endif /* RUNSORT_RUN_H */
