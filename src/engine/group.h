/*
 * group.h
 *	  What the two halves of sorting a batch share.
 *
 * A group is a stretch of a batch's entries whose rows are equal so far.
 * by_key.c splits groups by key bits, and by_comparator.c by comparing.  Each
 * hands the groups that it cannot finish to the other.
 */
#ifndef RUNSORT_GROUP_H
#define RUNSORT_GROUP_H

#include "engine/order.h"

/* One call of runsort_order_sort(). */
typedef struct RunsortSorting
{
	RunsortOrder *order;
	RunsortBatch batch;
	RunsortScratch scratch;
	RunsortEntry *wanted;
	RunsortEntry *wanted_end;
	bool guessing; /* is the order being made still to be proved? */
	int depth;	   /* of groups within groups */
} RunsortSorting;

/* The rows of the group are equal on the keys before "key". */
typedef struct RunsortGroup
{
	RunsortEntry *entries;
	Size count;
	int key;
} RunsortGroup;

/* by_key.c */
extern void runsort_group_sort(RunsortSorting *sorting, RunsortGroup group);
extern void runsort_group_guess(RunsortSorting *sorting, RunsortGroup group);

/* by_comparator.c */
extern void runsort_group_sort_inexact(RunsortSorting *sorting,
									   RunsortGroup group);
extern void runsort_group_partition(RunsortSorting *sorting,
									RunsortGroup group);
extern void runsort_group_sort_plainly(RunsortSorting *sorting,
									   RunsortGroup group);

static inline RunsortGroup
runsort_group_part(RunsortGroup group, Size first, Size end)
{
	return (RunsortGroup) {group.entries + first, end - first, group.key};
}

/*
 * Key bits never reach the bit above the reference.  After a guess, it marks a
 * row that the comparator has already placed after its predecessor.
 */
static inline uint64
runsort_group_proved_bit(const RunsortSorting *sorting)
{
	return sorting->batch.ref_mask + 1;
}

/* Is there anything to do for this group? */
static inline bool
runsort_group_matters(const RunsortSorting *sorting, RunsortGroup group)
{
	return group.count > 1 && group.entries < sorting->wanted_end &&
		   group.entries + group.count > sorting->wanted;
}

/* Prepare to read a row's keys.  See runsort_batch_prefetch on inlining. */
static pg_attribute_always_inline void
runsort_group_prefetch(const RunsortSorting *sorting, RunsortEntry entry)
{
	const char *row = runsort_batch_row(&sorting->batch, entry);

	__builtin_prefetch(row);
	if (sorting->order->layout.variable)
		__builtin_prefetch(row + RUNSORT_CACHE_LINE - 1);
}

#endif /* RUNSORT_GROUP_H */
