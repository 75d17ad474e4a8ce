/*
 * agg_ordered.c
 *	  Finishing an aggregate that has DISTINCT or ORDER BY.
 *
 * The aggregate's own transition function gets the sorted rows, and its own
 * final function the state that results.  So this serves any aggregate.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/fmgroids.h"

#include "compat.h"
#include "sort_nodes/agg_input.h"
#include "sort_nodes/agg_ordered.h"

static void
advance_over_group(RunsortAggGroup *group)
{
	RunsortAggInput *input = group->input;
	AggState *state = input->state;
	AggStatePerGroup result = runsort_aggregate_current_value(state);
	AggStatePerAgg finishing =
		runsort_aggregate_begin_transitions(state, input->trans);
	MemoryContext caller_context = CurrentMemoryContext;
	MemoryContext row_context = state->tmpcontext->ecxt_per_tuple_memory;

	while (runsort_block_next(&input->block, group->sort))
	{
		CHECK_FOR_INTERRUPTS();
		if (!row_context->isReset || row_context->firstchild != NULL)
			MemoryContextReset(row_context);
		MemoryContextSwitchTo(row_context);
		runsort_aggregate_advance(state, result, input->block.values,
								  input->block.isnull);
	}

	MemoryContextSwitchTo(caller_context);
	MemoryContextReset(row_context);
	runsort_aggregate_end_transitions(state, finishing);
}

Datum
runsort_agg_ordered_final(PG_FUNCTION_ARGS)
{
	RunsortAggFinal *final = fcinfo->flinfo->fn_extra;
	RunsortAggGroup *group = runsort_agg_input_read(final->input);

	/* Of the aggregates that share a state, the first finds the rows. */
	if (group != NULL)
	{
		Aggref *aggref = final->input->trans->aggref;

		if (aggref->aggdistinct != NIL)
			runsort_mark_groups(group->sort, final->input->nkeys);
		if (aggref->aggfnoid == F_COUNT_ANY && FLOAT8PASSBYVAL)
			runsort_aggregate_add_to_count(
				final->input->state, runsort_skip(group->sort, PG_INT64_MAX));
		else
			advance_over_group(group);
		runsort_agg_input_discard(group);
	}

	return runsort_aggregate_call_original(&final->original, fcinfo);
}
