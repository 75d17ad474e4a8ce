/*
 * plan_rows.h
 *	  What Sort and Incremental Sort share: their keys and their result slot.
 */
#ifndef RUNSORT_SORT_NODES_PLAN_ROWS_H
#define RUNSORT_SORT_NODES_PLAN_ROWS_H

#include "nodes/execnodes.h"

#include "coverage.h"
#include "engine/block.h"
#include "hooks/slot.h"
#include "key/catalog.h"

/* Core gives these nodes no ExprContext, so one is a sign of an extension. */
static inline RunsortObstacle
runsort_plan_obstacle(const PlanState *state)
{
	return state->ps_ExprContext != NULL ? RUNSORT_TAKEN_BY_OTHERS :
										   RUNSORT_NO_OBSTACLE;
}

/* The plan's numCols keys, in the current memory context. */
static inline RunsortKeyDef *
runsort_plan_keys(const Sort *plan, int unordered_keys)
{
	RunsortKeyDef *keys = palloc(plan->numCols * sizeof(RunsortKeyDef));

	for (int i = 0; i < plan->numCols; i++)
		keys[i] = runsort_key_from_operator(
			plan->sortColIdx[i] - 1, plan->sortOperators[i],
			plan->collations[i], plan->nullsFirst[i]);
	for (int i = plan->numCols - unordered_keys; i < plan->numCols; i++)
		keys[i].unordered = true;
	return keys;
}

static pg_attribute_always_inline bool
runsort_plan_get_row(Runsort *sort, RunsortRowForm form, bool forward,
					 TupleTableSlot *slot)
{
	if (form != RUNSORT_NARROW_ROWS)
	{
		MinimalTuple tuple = runsort_get_tuple(sort, forward);

		if (tuple != NULL)
			ExecStoreMinimalTuple(tuple, slot, false);
		else
			ExecClearTuple(slot);
		return tuple != NULL;
	}

	runsort_slot_drop_tuple(slot);
	return runsort_slot_store_values(
		slot, runsort_get(sort, forward, slot->tts_values, slot->tts_isnull));
}

static pg_attribute_always_inline bool
runsort_plan_next_row(RunsortBlock *block, Runsort *sort, TupleTableSlot *slot)
{
	bool found;

	runsort_slot_drop_tuple(slot);
	found = runsort_block_next(block, sort);
	runsort_slot_lend_arrays(slot, block->values, block->isnull);
	return runsort_slot_store_values(slot, found);
}

#endif /* RUNSORT_SORT_NODES_PLAN_ROWS_H */
