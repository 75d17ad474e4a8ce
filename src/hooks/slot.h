/*
 * slot.h
 *	  Returning a row of bare values in a sorting node's result slot.
 *
 * Device: lent arrays.  Parents were compiled for a minimal-tuple slot, but
 * such a slot can hold bare values too.  To point it at a row of a block spares
 * copying each row.
 */
#ifndef RUNSORT_HOOKS_SLOT_H
#define RUNSORT_HOOKS_SLOT_H

#include "executor/tuptable.h"

/* Call this before the values are replaced.  A parent may have made a tuple. */
static inline void
runsort_slot_drop_tuple(TupleTableSlot *slot)
{
	Assert(TTS_IS_MINIMALTUPLE(slot));
	if (((MinimalTupleTableSlot *) slot)->mintuple != NULL)
		ExecClearTuple(slot);
}

/* The slot may write to these arrays, as it would to its own. */
static inline void
runsort_slot_lend_arrays(TupleTableSlot *slot, Datum *values, bool *isnull)
{
	/* Or else it would free them. */
	Assert(TTS_FIXED(slot));
	slot->tts_values = values;
	slot->tts_isnull = isnull;
}

/* ExecStoreVirtualTuple() without the call, if a row was found. */
static inline bool
runsort_slot_store_values(TupleTableSlot *slot, bool found)
{
	Assert(!TTS_SHOULDFREE(slot));
	if (unlikely(!found))
	{
		ExecClearTuple(slot);
		return false;
	}
	slot->tts_flags &= ~TTS_FLAG_EMPTY;
	slot->tts_nvalid = (AttrNumber) slot->tts_tupleDescriptor->natts;
	return true;
}

#endif /* RUNSORT_HOOKS_SLOT_H */
