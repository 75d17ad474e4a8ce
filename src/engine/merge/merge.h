/*
 * merge.h
 *	  Merging runs, a batch of rows at a time.
 */
#ifndef RUNSORT_MERGE_H
#define RUNSORT_MERGE_H

#include "engine/batch/order.h"
#include "engine/merge/pool.h"

/* A merge allocates nothing outside its pool, so it needs no ending. */
typedef struct RunsortMerge
{
	RunsortOrder *order;
	RunsortPool pool;
	int64 rows_wanted;

	/* The runs that gave rows to the last batch. */
	RunsortPartition **active;
	int nactive;

	/* The other unfinished ones, as a heap by their first rows. */
	RunsortPartition **waiting;
	int nwaiting;
} RunsortMerge;

extern void runsort_merge_begin(RunsortMerge *merge, RunsortOrder *order,
								const RunsortPoolPlan *plan, int64 rows_wanted);

/* The next rows, if any.  They replace the last batch, and are at least one. */
extern bool runsort_merge_next(RunsortMerge *merge, RunsortBatch *batch);

/* losers.c: fill the pool's batch with the rows taken from these partitions. */
extern void runsort_losers_merge(RunsortOrder *order, RunsortPool *pool,
								 RunsortPartition **partitions, int count);

#endif /* RUNSORT_MERGE_H */
