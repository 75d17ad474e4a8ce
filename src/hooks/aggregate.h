/*
 * aggregate.h
 *	  Coming between an Agg node and its aggregates' functions.
 */
#ifndef RUNSORT_HOOKS_AGGREGATE_H
#define RUNSORT_HOOKS_AGGREGATE_H

#include "executor/execExpr.h"
#include "executor/nodeAgg.h"
#include "utils/datum.h"

#include "compat.h"

/* Takes the input of one transition state in one grouping set. */
typedef struct RunsortAggSink
{
	void (*put)(struct RunsortAggSink *sink, const Datum *values,
				const bool *isnull);
	AggStatePerTrans trans;
} RunsortAggSink;

/* Returns NULL for a state that is to stay core's. */
typedef RunsortAggSink *(*RunsortAggSinkFinder)(void *arg, int transno,
												int setno);

/*
 * Send the rows of some states, which would sort or are an ordered set's, to
 * sinks.  Core still applies FILTER and strictness, and otherwise leaves those
 * states at their initial values.
 */
extern void runsort_aggregate_divert(AggState *state,
									 RunsortAggSinkFinder find_sink, void *arg);

typedef enum RunsortGroupTest
{
	RUNSORT_GROUP_GOES_ON,
	RUNSORT_GROUP_ENDED,
	RUNSORT_GROUP_UNKNOWN, /* core is to compare the rows */
} RunsortGroupTest;

/* Gets the group's first row, and the row just fetched. */
typedef RunsortGroupTest (*RunsortGroupTester)(void *arg, TupleTableSlot *first,
											   TupleTableSlot *row);

/* For sorted input, and no grouping sets. */
extern void runsort_aggregate_replace_group_test(AggState *state,
												 RunsortGroupTester test,
												 void *arg);

/* Have core call "stand_in", which is not strict, with this fn_extra. */
extern void runsort_aggregate_replace_final(AggStatePerAgg aggregate,
											PGFunction stand_in, void *extra);

/* In a stand-in: the state being finished. */
static inline AggStatePerGroup
runsort_aggregate_current_value(AggState *state)
{
	return &state->pergroups[state->current_set][state->curperagg->transno];
}

/* In a stand-in for count(): have the effect of so many transitions. */
static inline void
runsort_aggregate_add_to_count(AggState *state, int64 rows)
{
	AggStatePerGroup count = runsort_aggregate_current_value(state);

	Assert(FLOAT8PASSBYVAL && !count->transValueIsNull);
	count->transValue = Int64GetDatum(DatumGetInt64(count->transValue) + rows);
}

/* In a stand-in: finish that state as core would have, from its value now. */
extern Datum runsort_aggregate_call_original(FmgrInfo *original,
											 FunctionCallInfo fcinfo);

/*
 * In a final function, get ready to call a transition function, which must see
 * itself as one in AggGetAggref().  Pass the result to the second call.
 */
extern AggStatePerAgg
runsort_aggregate_begin_transitions(AggState *state, AggStatePerTrans trans);
extern void runsort_aggregate_end_transitions(AggState *state,
											  AggStatePerAgg finishing);

/*
 * Pass one row to the transition function, by the rules of nodeAgg.c's
 * advance_transition_function.  A strict one was spared its NULLs on input.
 * Call it in the per-row memory context, which it may leave.
 */
static inline void
runsort_aggregate_advance(AggState *state, AggStatePerGroup result,
						  const Datum *values, const bool *isnull)
{
	AggStatePerTrans trans = state->curpertrans;
	FunctionCallInfo call = trans->transfn_fcinfo;
	Datum value;

	if (unlikely(result->transValueIsNull) && trans->transfn.fn_strict)
	{
		/* With no initial value the first input is one.  A later NULL stays. */
		if (result->noTransValue)
		{
			MemoryContextSwitchTo(state->curaggcontext->ecxt_per_tuple_memory);
			result->transValue = datumCopy(values[0], trans->transtypeByVal,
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
		call->args[i].value = values[i - 1];
		call->args[i].isnull = isnull[i - 1];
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

#endif /* RUNSORT_HOOKS_AGGREGATE_H */
