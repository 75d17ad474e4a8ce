/*
 * plan_rows.h
 *	  What Sort and Incremental Sort share: their keys and their result slot.
 */
#ifndef RUNSORT_PLAN_ROWS_H
#define RUNSORT_PLAN_ROWS_H

#include "executor/tuptable.h"
#include "nodes/plannodes.h"

#include "engine/runsort.h"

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
static pg_attribute_always_inline bool
runsort_plan_get_row(Runsort *sort, bool forward, TupleTableSlot *slot)
{
	Assert(TTS_IS_MINIMALTUPLE(slot));
	if (((MinimalTupleTableSlot *) slot)->mintuple != NULL)
		ExecClearTuple(slot);

	if (unlikely(
			!runsort_get(sort, forward, slot->tts_values, slot->tts_isnull)))
	{
		ExecClearTuple(slot);
		return false;
	}

	/* ExecStoreVirtualTuple, without the call. */
	slot->tts_flags &= ~TTS_FLAG_EMPTY;
	slot->tts_nvalid = (AttrNumber) slot->tts_tupleDescriptor->natts;
	return true;
}

#endif /* RUNSORT_PLAN_ROWS_H */
