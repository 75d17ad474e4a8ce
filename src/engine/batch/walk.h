/*
 * walk.h
 *	  Walking sorted rows, to mark their groups and to apply a quota.
 */
#ifndef RUNSORT_BATCH_WALK_H
#define RUNSORT_BATCH_WALK_H

#include "engine/batch/order.h"

/* So many rows are walked at once, and stay in the cache for their reader. */
#define RUNSORT_WALK_ROWS 256

/*
 * A walk leaves marks in the entries' top bits: the row's relation, and whether
 * it fills its group's quota, and so is a cutoff for that group's later rows.
 */
#define RUNSORT_RELATION_SHIFT 62
#define RUNSORT_FILLS_QUOTA (UINT64CONST(1) << 61)

typedef struct RunsortWalk
{
	RunsortOrder *order;
	RunsortQuota quota;
	bool thorough; /* if not, it may leave rows unwalked and unmarked */
	int idle_turns;

	const char *previous; /* NULL if the next row starts a group */
	int64 row_number;	  /* of that row, in its group */
	int64 count;		  /* of that row, as the quota has it */

	/* Holds the previous row, once its batch is gone. */
	MemoryContext context;
	char *copy;
	Size copy_size;
} RunsortWalk;

/* Set "order" and "context" first. */
extern void runsort_walk_begin(RunsortWalk *walk, RunsortQuota quota,
							   bool thorough);
extern void runsort_walk_end(RunsortWalk *walk);

/*
 * Take the next few rows off the front of a batch, and put the entries of those
 * that are kept at "to", which may be in the batch.  Returns their number.
 */
extern Size runsort_walk_some(RunsortWalk *walk, RunsortBatch *batch,
							  RunsortEntry *to);

/* Walk a whole batch, and leave it with the rows that are kept. */
extern void runsort_walk_all(RunsortWalk *walk, RunsortBatch *batch);

/* Call this before the rows change, if the walk is to go on with others. */
extern void runsort_walk_pause(RunsortWalk *walk);

static inline RunsortRelation
runsort_entry_relation(RunsortEntry entry)
{
	return (RunsortRelation) (entry >> RUNSORT_RELATION_SHIFT);
}

#endif /* RUNSORT_BATCH_WALK_H */
