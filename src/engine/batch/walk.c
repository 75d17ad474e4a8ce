/*
 * walk.c
 *	  Walking sorted rows, to mark their groups and to apply a quota.
 *
 * A row that is past the quota among some of its group's rows is past it among
 * them all.  So any run or batch may be walked alone, or not at all.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "engine/batch/neighbours.h"
#include "engine/batch/walk.h"

/* A turn that drops less than this part of its rows does not pay. */
#define MIN_DROPPED_SHARE 16
#define IDLE_TURNS 15

void
runsort_walk_begin(RunsortWalk *walk, RunsortQuota quota, bool thorough)
{
	Assert(quota.counting == RUNSORT_NO_QUOTA || quota.most > 0);
	walk->quota = quota;
	if (quota.counting == RUNSORT_NO_QUOTA)
		walk->quota.most = PG_INT64_MAX;
	walk->thorough = thorough;
	walk->idle_turns = 0;
	walk->previous = NULL;
	runsort_order_prepare_equality(walk->order,
								   Max(quota.group_keys, quota.peer_keys));
}

void
runsort_walk_end(RunsortWalk *walk)
{
	if (walk->copy != NULL)
		pfree(walk->copy);
	walk->copy = NULL;
	walk->copy_size = 0;
}

void
runsort_walk_pause(RunsortWalk *walk)
{
	Size size;

	if (walk->previous == NULL || walk->previous == walk->copy)
		return;

	size = runsort_row_size(&walk->order->layout, walk->previous);
	if (size > walk->copy_size)
	{
		runsort_walk_end(walk);
		walk->copy =
			MemoryContextAllocHuge(walk->context, size + RUNSORT_ROW_SLACK);
		walk->copy_size = size;
	}
	walk->previous = memcpy(walk->copy, walk->previous, size);
}

/* Is a group one word that is never NULL, and only has to be the same? */
static bool
has_plain_groups(const RunsortWalk *walk)
{
	const RunsortOrderKey *key = walk->order->keys;

	return walk->quota.group_keys == 1 && !key->unproved &&
		   key->equality->method == RUNSORT_EQUAL_BY_BITS &&
		   !key->column->has_nulls;
}

static pg_attribute_always_inline Size
walk_rows(RunsortWalk *walk, const RunsortBatch *rows, Size count,
		  RunsortEntry *to, bool plain)
{
	RunsortOrder *order = walk->order;
	const RunsortLayout *layout = &order->layout;
	const RunsortColumn *first = order->keys->column;
	const RunsortQuota quota = walk->quota;
	const RunsortBatch batch = *rows;
	bool ranking = quota.counting > RUNSORT_ROW_NUMBER;
	bool dense = quota.counting == RUNSORT_DENSE_RANK;
	const char *previous = walk->previous;
	int64 row_number = walk->row_number;
	int64 counted = walk->count;
	bool prefetching = batch.ref_mask * batch.unit > 2 * RUNSORT_CACHED_BYTES;
	Datum word = 0;
	Size kept = 0;

	if (plain && previous != NULL)
		word = runsort_row_value(layout, first, previous);
	for (Size i = 0; i < count; i++)
	{
		RunsortEntry ref = batch.entries[i] & batch.ref_mask;
		const char *row = runsort_batch_row(&batch, ref);
		RunsortRelation relation;
		bool same;

		if (prefetching)
			runsort_batch_prefetch(&batch, layout, i);
		if (plain)
		{
			Datum last_word = word;

			word = runsort_row_value(layout, first, row);
			relation =
				RUNSORT_IDENTICAL * (word == last_word && previous != NULL);
		}
		else if (unlikely(previous == NULL))
			relation = RUNSORT_NEW_GROUP;
		else
			relation = runsort_neighbours_relate(order, 0, quota.group_keys,
												 previous, row);

		same = relation == RUNSORT_EQUAL || relation == RUNSORT_IDENTICAL;
		row_number = (row_number & -(int64) same) + 1;
		if (!ranking || !same)
			counted = row_number;
		else if (counted <= quota.most &&
				 runsort_neighbours_relate(order, quota.group_keys,
										   quota.peer_keys, previous,
										   row) == RUNSORT_NEW_GROUP)
			counted = dense ? counted + 1 : row_number;

		to[kept] = ref | (uint64) relation << RUNSORT_RELATION_SHIFT |
				   ((dense ? counted : row_number) == quota.most) *
					   RUNSORT_FILLS_QUOTA;
		kept += counted <= quota.most;
		previous = row;
	}

	walk->previous = previous;
	walk->row_number = row_number;
	walk->count = counted;
	return kept;
}

Size
runsort_walk_some(RunsortWalk *walk, RunsortBatch *batch, RunsortEntry *to)
{
	Size count = Min(batch->count, RUNSORT_WALK_ROWS);
	Size kept = count;

	CHECK_FOR_INTERRUPTS();
	if (walk->idle_turns > 0)
	{
		walk->idle_turns--;
		walk->previous = NULL;
		memmove(to, batch->entries, count * sizeof(RunsortEntry));
	}
	else
	{
		MemoryContext caller_context =
			MemoryContextSwitchTo(walk->order->call_context);

		kept = has_plain_groups(walk) ?
				   walk_rows(walk, batch, count, to, true) :
				   walk_rows(walk, batch, count, to, false);
		MemoryContextSwitchTo(caller_context);
		if (!walk->thorough && count - kept < count / MIN_DROPPED_SHARE)
			walk->idle_turns = IDLE_TURNS;
	}

	batch->entries += count;
	batch->count -= count;
	return kept;
}

void
runsort_walk_all(RunsortWalk *walk, RunsortBatch *batch)
{
	RunsortBatch rest = *batch;

	for (batch->count = 0; rest.count > 0;)
		batch->count +=
			runsort_walk_some(walk, &rest, batch->entries + batch->count);
}
