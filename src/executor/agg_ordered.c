/*
 * agg_ordered.c
 *	  Finishing an aggregate that has DISTINCT or ORDER BY.
 *
 * The aggregate's own transition function gets the sorted rows, and its own
 * final function the state that results.  So this serves any aggregate.
 */
#include "postgres.h"

#include "executor/execExpr.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/expandeddatum.h"

#include "compat.h"
#include "executor/agg_input.h"
#include "executor/agg_ordered.h"

/*
 * Pass one row to the transition function, by the rules of nodeAgg.c's
 * advance_transition_function.  A strict one was spared its NULLs on input.
 * Call it in the per-row memory context, which it may leave.
 */
static inline void
advance(RunsortAggInput *input, AggStatePerGroup result)
{
	AggState *state = input->state;
	AggStatePerTrans trans = input->trans;
	FunctionCallInfo call = trans->transfn_fcinfo;
	Datum value;

	if (unlikely(result->transValueIsNull) && trans->transfn.fn_strict)
	{
		/* With no initial value the first input is one.  A later NULL stays. */
		if (result->noTransValue)
		{
			MemoryContextSwitchTo(state->curaggcontext->ecxt_per_tuple_memory);
			result->transValue =
				datumCopy(input->block.values[0], trans->transtypeByVal,
						  trans->transtypeLen);
			result->transValueIsNull = false;
			result->noTransValue = false;
		}
		return;
	}

	call->args[0].value = result->transValue;
	call->args[0].isnull = result->transValueIsNull;
	for (int i = 1; i < call->nargs; i++)
	{
		call->args[i].value = input->block.values[i - 1];
		call->args[i].isnull = input->block.isnull[i - 1];
	}
	call->isnull = false;

	value = FunctionCallInvoke(call);

	if (!trans->transtypeByVal && value != result->transValue)
		value =
			ExecAggCopyTransValue(state, trans, value, call->isnull,
								  result->transValue, result->transValueIsNull);
	result->transValue = value;
	result->transValueIsNull = call->isnull;
}

static void
advance_over_group(RunsortAggGroup *group, AggStatePerGroup result)
{
	RunsortAggInput *input = group->input;
	AggState *state = input->state;
	AggStatePerAgg finishing = state->curperagg;
	MemoryContext caller_context = CurrentMemoryContext;
	MemoryContext row_context = state->tmpcontext->ecxt_per_tuple_memory;
	bool distinct = input->trans->aggref->aggdistinct != NIL;
	bool first = true;

	/* AggGetAggref and AggStateIsShared must see a transition. */
	state->curperagg = NULL;
	state->curpertrans = input->trans;

	while (runsort_block_next(&input->block, group->sort))
	{
		CHECK_FOR_INTERRUPTS();
		if (!row_context->isReset || row_context->firstchild != NULL)
			MemoryContextReset(row_context);
		MemoryContextSwitchTo(row_context);

		if (distinct)
		{
			if (!first &&
				runsort_matcher_matches(&input->matcher, input->block.values,
										input->block.isnull))
				continue;
			runsort_matcher_remember(&input->matcher, input->block.values,
									 input->block.isnull);
			first = false;
		}
		advance(input, result);
	}

	MemoryContextSwitchTo(caller_context);
	MemoryContextReset(row_context);
	state->curpertrans = NULL;
	state->curperagg = finishing;
}

Datum
runsort_agg_ordered_final(PG_FUNCTION_ARGS)
{
	RunsortAggFinal *final = fcinfo->flinfo->fn_extra;
	AggState *state = final->input->state;
	AggStatePerGroup result =
		&state->pergroups[state->current_set][state->curperagg->transno];
	RunsortAggGroup *group = runsort_agg_input_read(final->input);

	/* Of the aggregates that share a state, the first finds the rows. */
	if (group != NULL)
	{
		advance_over_group(group, result);
		runsort_agg_input_discard(group);
	}

	fcinfo->args[0].isnull = result->transValueIsNull;
	fcinfo->args[0].value =
		MakeExpandedObjectReadOnly(result->transValue, result->transValueIsNull,
								   final->input->trans->transtypeLen);

	if (!OidIsValid(final->original.fn_oid))
	{
		fcinfo->isnull = PG_ARGISNULL(0);
		return PG_GETARG_DATUM(0);
	}

	for (int i = 0; final->original.fn_strict && i < PG_NARGS(); i++)
	{
		if (PG_ARGISNULL(i))
			PG_RETURN_NULL();
	}
	fcinfo->flinfo = &final->original;
	return FunctionCallInvoke(fcinfo);
}
