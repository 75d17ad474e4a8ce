/*
 * run.h
 *	  A run: consecutive input rows that are, or will be, sorted together.
 */
#ifndef RUNSORT_RUNS_RUN_H
#define RUNSORT_RUNS_RUN_H

#include "engine/batch/batch.h"
#include "engine/runs/tape.h"

typedef enum RunsortRunKind
{
	RUNSORT_RUN_IN_MEMORY, /* a resident: in the arena, in input order */
	RUNSORT_RUN_ON_TAPE,
	RUNSORT_RUN_IN_STREAM, /* still to come from another process */
} RunsortRunKind;

typedef struct RunsortRun
{
	RunsortRunKind kind;
	int merges; /* that its rows have been through */
	int64 rows;
	Size bytes;	   /* of its rows, when not packed */
	uint32 widest; /* the size of its largest row */
	bool packed;
	union
	{
		struct
		{
			Size offset;		   /* in the arena */
			RunsortEntry *entries; /* once sorted */
		} memory;
		RunsortTape tape;
		RunsortStream *stream;
	} in;
} RunsortRun;

static inline bool
runsort_run_is_resident(const RunsortRun *run)
{
	return run->kind == RUNSORT_RUN_IN_MEMORY;
}

/* The rows of a resident, once it is sorted. */
static inline RunsortBatch
runsort_run_entries(const RunsortRun *run, const RunsortLayout *layout,
					const char *arena)
{
	RunsortBatch batch;

	Assert(runsort_run_is_resident(run) && run->in.memory.entries != NULL);
	runsort_batch_init(&batch, layout, arena + run->in.memory.offset,
					   run->bytes, run->in.memory.entries);
	batch.count = run->rows;
	return batch;
}

#endif /* RUNSORT_RUNS_RUN_H */
