/*
 * tally.h
 *	  Counting off sorted rows, to mark their groups and to apply a quota.
 */
#ifndef RUNSORT_BATCH_TALLY_H
#define RUNSORT_BATCH_TALLY_H

#include "engine/batch/order.h"

/* So many rows are tallied at once, and stay in the cache for their reader. */
#define RUNSORT_TALLY_ROWS 256

/*
 * A tally leaves marks in the entries' top bits: the row's relation, and
 * whether it fills its group's quota, and so is a cutoff for that group's later
 * rows.
 */
#define RUNSORT_RELATION_SHIFT 62
#define RUNSORT_FILLS_QUOTA (UINT64CONST(1) << 61)

typedef struct RunsortTally
{
	RunsortOrder *order;
	RunsortQuota quota;
	bool thorough;	  /* if not, it may leave rows untallied and unmarked */
	bool prefetching; /* clear it if the rows are in the cache */
	int idle_turns;

	const char *previous; /* NULL if the next row starts a group */
	int64 row_number;	  /* of that row, in its group */
	int64 count;		  /* of that row, as the quota has it */

	/* Holds the previous row, once its batch is gone. */
	MemoryContext context;
	char *copy;
	Size copy_size;
} RunsortTally;

/* Set "order" and "context" first. */
extern void runsort_tally_begin(RunsortTally *tally, RunsortQuota quota,
								bool thorough);
extern void runsort_tally_end(RunsortTally *tally);

/*
 * Take the next few rows off the front of a batch, and put the entries of those
 * that are kept at "to", which may be in the batch.  Returns their number.
 */
extern Size runsort_tally_some(RunsortTally *tally, RunsortBatch *batch,
							   RunsortEntry *to);

/* Tally a whole batch, and leave it with the rows that are kept. */
extern void runsort_tally_all(RunsortTally *tally, RunsortBatch *batch);

/* Call this before the rows change, if the tally is to go on with others. */
extern void runsort_tally_pause(RunsortTally *tally);

static inline RunsortRelation
runsort_entry_relation(RunsortEntry entry)
{
	return (RunsortRelation) (entry >> RUNSORT_RELATION_SHIFT);
}

#endif /* RUNSORT_BATCH_TALLY_H */
