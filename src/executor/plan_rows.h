/*
 * plan_rows.h
 *	  What Sort and Incremental Sort share: their keys and their result slot.
 */
#ifndef RUNSORT_PLAN_ROWS_H
#define RUNSORT_PLAN_ROWS_H

#include "executor/tuptable.h"
#include "nodes/plannodes.h"

#include "engine/block.h"

/* The plan's numCols keys, in the current memory context. */
static inline RunsortKeyDef *
runsort_plan_keys(const Sort *plan)
{
	RunsortKeyDef *keys = palloc(plan->numCols * sizeof(RunsortKeyDef));

	for (int i = 0; i < plan->numCols; i++)
		keys[i] = runsort_key_from_operator(
			plan->sortColIdx[i] - 1, plan->sortOperators[i],
			plan->collations[i], plan->nullsFirst[i]);
	return keys;
}

/*
 * Parents were compiled for a minimal-tuple slot, but such a slot can hold bare
 * values too.  It has a tuple to drop only if a parent asked for one.
 */
static inline void
runsort_plan_drop_tuple(TupleTableSlot *slot)
{
	Assert(TTS_IS_MINIMALTUPLE(slot));
	if (((MinimalTupleTableSlot *) slot)->mintuple != NULL)
		ExecClearTuple(slot);
}

/* ExecStoreVirtualTuple without the call, if a row was found. */
static inline bool
runsort_plan_store_row(TupleTableSlot *slot, bool found)
{
	if (unlikely(!found))
	{
		ExecClearTuple(slot);
		return false;
	}
	slot->tts_flags &= ~TTS_FLAG_EMPTY;
	slot->tts_nvalid = (AttrNumber) slot->tts_tupleDescriptor->natts;
	return true;
}

static pg_attribute_always_inline bool
runsort_plan_get_row(Runsort *sort, bool forward, TupleTableSlot *slot)
{
	runsort_plan_drop_tuple(slot);
	return runsort_plan_store_row(
		slot, runsort_get(sort, forward, slot->tts_values, slot->tts_isnull));
}

/*
 * The slot's arrays become those of the block's row.  It never frees them, as
 * its descriptor is fixed, and may write to them as it would to its own.
 */
static pg_attribute_always_inline bool
runsort_plan_next_row(RunsortBlock *block, Runsort *sort, TupleTableSlot *slot)
{
	bool found;

	Assert(TTS_FIXED(slot));
	runsort_plan_drop_tuple(slot);
	found = runsort_block_next(block, sort);
	slot->tts_values = block->values;
	slot->tts_isnull = block->isnull;
	return runsort_plan_store_row(slot, found);
}

#endif /* RUNSORT_PLAN_ROWS_H */
