/*
 * pool.h
 *	  The merge pool: one piece of memory, partitioned by run.
 *
 * Partitions lie in the order of their runs, so a row's address also breaks
 * ties between runs.  Each partition shows the merge a window: references to
 * its next few rows, which stay where they are until the window is next filled.
 */
#ifndef RUNSORT_MERGE_POOL_H
#define RUNSORT_MERGE_POOL_H

#include "engine/batch/kernel.h"
#include "engine/runs/run.h"

typedef struct RunsortPartition
{
	/* The part of the run that has not been loaded. */
	RunsortRunKind kind;
	bool packed;
	union
	{
		RunsortBatch resident;
		RunsortTape tape;
		RunsortStream *stream;
	} rest;
	Size unread_bytes; /* unless it is resident or packed */
	Size next_size;	   /* if packed: of its first row, or 0 */

	int64 unlisted_rows; /* not yet in the window, loaded or not */
	char *start;
	Size size;
	Size loaded;   /* bytes from the start */
	uint32 listed; /* units from the start to the end of the window */

	uint32 *window; /* the rows' distances from the start, in units */
	int window_size;
	int nrows; /* in the window */
	int taken; /* of those, by the current batch */
} RunsortPartition;

typedef struct RunsortPool
{
	const RunsortLayout *layout;
	RunsortTapes *tapes;
	bool give_back; /* let the file reuse what has been read */
	RunsortPartition *partitions;
	int npartitions;
	RunsortBatch batch; /* with room for every window at once */
	RunsortScratch scratch;
	RunsortPartition **lists; /* room for two pointers per partition */
	Size size;				  /* of all the above */
	double fill;			  /* its share that the first loads filled */
} RunsortPool;

/* What a pool is made from. */
typedef struct RunsortPoolPlan
{
	const RunsortRun *runs;
	int nruns;
	const char *arena; /* of the runs in memory */
	RunsortTapes *tapes;
	char *space; /* MAXALIGNed */
	Size space_size;
	Size partition_size; /* wanted; less will do */
	bool give_back;
} RunsortPoolPlan;

extern Size runsort_pool_share(const RunsortLayout *layout,
							   const RunsortRun *run, Size partition_size);
extern void runsort_pool_init(RunsortPool *pool, const RunsortLayout *layout,
							  const RunsortPoolPlan *plan);
extern void runsort_pool_advance(RunsortPool *pool,
								 RunsortPartition *partition);

static inline const char *
runsort_pool_row(const RunsortPool *pool, const RunsortPartition *partition,
				 int position)
{
	Assert(position >= 0 && position < partition->nrows);
	return partition->start + partition->window[position] * pool->batch.unit;
}

/* What to add to a reference in the window to get one in the pool's batch. */
static inline RunsortEntry
runsort_pool_first_ref(const RunsortPool *pool,
					   const RunsortPartition *partition)
{
	return (partition->start - pool->batch.base) / pool->batch.unit;
}

#endif /* RUNSORT_MERGE_POOL_H */
