/*
 * tally.c
 *	  Counting off sorted rows, to mark their groups and to apply a quota.
 *
 * A row that is past the quota among some of its group's rows is past it among
 * them all.  So any run or batch may be tallied alone, or not at all.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "engine/batch/neighbours.h"
#include "engine/batch/tally.h"

/* A turn that drops less than this part of its rows does not pay. */
#define MIN_DROPPED_SHARE 16
#define IDLE_TURNS 15

void
runsort_tally_begin(RunsortTally *tally, RunsortQuota quota, bool thorough)
{
	Assert(quota.counting == RUNSORT_NO_QUOTA || quota.most > 0);
	tally->quota = quota;
	if (quota.counting == RUNSORT_NO_QUOTA)
		tally->quota.most = PG_INT64_MAX;
	tally->thorough = thorough;
	tally->idle_turns = 0;
	tally->prefetching = true;
	tally->previous = NULL;
	runsort_order_prepare_equality(tally->order,
								   Max(quota.group_keys, quota.peer_keys));
}

void
runsort_tally_end(RunsortTally *tally)
{
	if (tally->copy != NULL)
		pfree(tally->copy);
	tally->copy = NULL;
	tally->copy_size = 0;
}

void
runsort_tally_pause(RunsortTally *tally)
{
	Size size;

	if (tally->previous == NULL || tally->previous == tally->copy)
		return;

	size = runsort_row_size(&tally->order->layout, tally->previous);
	if (size > tally->copy_size)
	{
		runsort_tally_end(tally);
		tally->copy =
			MemoryContextAllocHuge(tally->context, size + RUNSORT_ROW_SLACK);
		tally->copy_size = size;
	}
	tally->previous = memcpy(tally->copy, tally->previous, size);
}

static inline bool
is_ranking(RunsortQuota quota)
{
	return quota.counting == RUNSORT_RANK ||
		   quota.counting == RUNSORT_DENSE_RANK;
}

/* Is a group one word that is never NULL, and only has to be the same? */
static bool
has_plain_groups(const RunsortTally *tally)
{
	const RunsortOrderKey *key = tally->order->keys;

	return tally->quota.group_keys == 1 && !key->unproved &&
		   key->equality->method == RUNSORT_EQUAL_BY_BITS &&
		   !key->column->has_nulls;
}

/* How much a loop may take for granted.  Each includes the one before. */
typedef enum Shape
{
	SHAPE_ANY,
	SHAPE_PLAIN_GROUPS,
	SHAPE_FIXED_WORD, /* in narrow rows, with no ranks to tell apart */
} Shape;

static pg_attribute_always_inline Size
tally_rows(RunsortTally *tally, const RunsortBatch *rows, Size count,
		   RunsortEntry *to, Shape shape)
{
	RunsortOrder *order = tally->order;
	const RunsortLayout *layout = &order->layout;
	const RunsortColumn *first = order->keys->column;
	const RunsortColumn fixed = *first;
	bool plain = shape != SHAPE_ANY;
	const RunsortQuota quota = tally->quota;
	const RunsortBatch batch = *rows;
	bool ranking = shape != SHAPE_FIXED_WORD && is_ranking(quota);
	bool dense = ranking && quota.counting == RUNSORT_DENSE_RANK;
	const char *previous = tally->previous;
	int64 row_number = tally->row_number;
	int64 counted = tally->count;
	bool prefetching = tally->prefetching;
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

			word = shape == SHAPE_FIXED_WORD ?
					   runsort_column_load_word(&fixed, row + fixed.offset) :
					   runsort_row_value(layout, first, row);
			relation = word == last_word && previous != NULL ?
						   RUNSORT_IDENTICAL :
						   RUNSORT_NEW_GROUP;
		}
		else if (unlikely(previous == NULL))
			relation = RUNSORT_NEW_GROUP;
		else
			relation = runsort_neighbours_relate(order, 0, quota.group_keys,
												 previous, row);

		/* Groups end at random, so keep the count free of branches. */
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

	tally->previous = previous;
	tally->row_number = row_number;
	tally->count = counted;
	return kept;
}

Size
runsort_tally_some(RunsortTally *tally, RunsortBatch *batch, RunsortEntry *to)
{
	Size count = Min(batch->count, RUNSORT_TALLY_ROWS);
	Size kept = count;

	CHECK_FOR_INTERRUPTS();
	if (tally->idle_turns > 0)
	{
		tally->idle_turns--;
		tally->previous = NULL;
		memmove(to, batch->entries, count * sizeof(RunsortEntry));
	}
	else
	{
		MemoryContext caller_context =
			MemoryContextSwitchTo(tally->order->call_context);

		if (!has_plain_groups(tally))
			kept = tally_rows(tally, batch, count, to, SHAPE_ANY);
		else if (tally->order->keys->column->offset == 0 ||
				 is_ranking(tally->quota))
			kept = tally_rows(tally, batch, count, to, SHAPE_PLAIN_GROUPS);
		else
			kept = tally_rows(tally, batch, count, to, SHAPE_FIXED_WORD);
		MemoryContextSwitchTo(caller_context);
		if (!tally->thorough && count - kept < count / MIN_DROPPED_SHARE)
			tally->idle_turns = IDLE_TURNS;
	}

	batch->entries += count;
	batch->count -= count;
	return kept;
}

void
runsort_tally_all(RunsortTally *tally, RunsortBatch *batch)
{
	RunsortBatch rest = *batch;

	for (batch->count = 0; rest.count > 0;)
		batch->count +=
			runsort_tally_some(tally, &rest, batch->entries + batch->count);
}
