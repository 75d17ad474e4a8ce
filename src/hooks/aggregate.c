/*
 * aggregate.c
 *	  Coming between an Agg node and its aggregates' functions.
 *
 * Device: edited steps.  The step of the transition expression that would hand
 * a row to a tuplesort becomes a callback.  To build the expression again would
 * set up each of its SubPlans twice.  Any machine code has the old steps, so an
 * edited expression is compiled anew; jit.c spares it the first time.
 *
 * Device: the stand-in final function.  It is core's only call when a group
 * ends, so it sorts the rows and runs the transitions.  An aggregate that has
 * no final function is made to seem to have one.
 *
 * Device: the stand-in group test.  Core runs an expression to compare each row
 * with its group's first.  One that is only a function takes its place.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "jit/jit.h"
#include "utils/expandeddatum.h"

#include "hooks/aggregate.h"

/* Each of these finds the row where the step that it replaces would. */
static void
collect_datum(ExprState *expr, ExprEvalStep *step, ExprContext *context)
{
	RunsortAggSink *sink = step->d.cparam.paramarg;

	sink->put(sink, step->resvalue, step->resnull);
}

static void
collect_tuple(ExprState *expr, ExprEvalStep *step, ExprContext *context)
{
	RunsortAggSink *sink = step->d.cparam.paramarg;
	TupleTableSlot *slot = sink->trans->sortslot;

	sink->put(sink, slot->tts_values, slot->tts_isnull);
}

/* Like ordered_set_transition(), this skips NULLs. */
static void
collect_argument(ExprState *expr, ExprEvalStep *step, ExprContext *context)
{
	RunsortAggSink *sink = step->d.cparam.paramarg;
	NullableDatum *argument = &sink->trans->transfn_fcinfo->args[1];

	Assert(sink->trans->numTransInputs == 1);
	if (!argument->isnull)
		sink->put(sink, &argument->value, &argument->isnull);
}

static ExecEvalSubroutine
collector_for(ExprEvalOp opcode)
{
	switch (opcode)
	{
		case EEOP_AGG_ORDERED_TRANS_DATUM:
			return collect_datum;
		case EEOP_AGG_ORDERED_TRANS_TUPLE:
			return collect_tuple;
		case EEOP_AGG_PLAIN_TRANS_BYVAL:
			return collect_argument;
		default:
			return NULL;
	}
}

static void
edit_steps(ExprState *expr, RunsortAggSinkFinder find_sink, void *arg)
{
	for (int i = 0; i < expr->steps_len; i++)
	{
		ExprEvalStep *step = &expr->steps[i];
		ExprEvalOp opcode = ExecEvalStepOp(expr, step);
		ExecEvalSubroutine collector = collector_for(opcode);
		RunsortAggSink *sink = NULL;

		if (collector != NULL)
			sink = find_sink(arg, step->d.agg_trans.transno,
							 step->d.agg_trans.setno);
		if (sink != NULL)
		{
			Assert(sink->trans == step->d.agg_trans.pertrans);
			runsort_agg_forgo_sort(sink->trans);

			opcode = EEOP_PARAM_CALLBACK;
			memset(&step->d, 0, sizeof(step->d));
			step->d.cparam.paramfunc = collector;
			step->d.cparam.paramarg = sink;
		}
		step->opcode = opcode;
	}
	expr->flags &=
		~(EEO_FLAG_INTERPRETER_INITIALIZED | EEO_FLAG_DIRECT_THREADED);
	if (!jit_compile_expr(expr))
		ExecReadyInterpretedExpr(expr);
}

void
runsort_aggregate_divert(AggState *state, RunsortAggSinkFinder find_sink,
						 void *arg)
{
	/* Hashing builds its expressions anew when it spills. */
	Assert(state->num_hashes == 0);

	for (int i = 0; i < state->numphases; i++)
	{
		if (state->phases[i].evaltrans != NULL)
			edit_steps(state->phases[i].evaltrans, find_sink, arg);
	}
}

typedef struct GroupTest
{
	ExprState expr;
	ExprState *original;
	RunsortGroupTester test;
	void *arg;
} GroupTest;

static Datum
run_group_test(ExprState *expr, ExprContext *context, bool *isnull)
{
	GroupTest *stand_in = (GroupTest *) expr;
	RunsortGroupTest result = stand_in->test(
		stand_in->arg, context->ecxt_innertuple, context->ecxt_outertuple);

	if (unlikely(result == RUNSORT_GROUP_UNKNOWN))
		return ExecEvalExpr(stand_in->original, context, isnull);
	*isnull = false;
	return BoolGetDatum(result == RUNSORT_GROUP_GOES_ON);
}

void
runsort_aggregate_replace_group_test(AggState *state, RunsortGroupTester test,
									 void *arg)
{
	Agg *plan = castNode(Agg, state->ss.ps.plan);
	ExprState **place = &state->phase->eqfunctions[plan->numCols - 1];
	GroupTest *stand_in = palloc(sizeof(GroupTest));

	Assert(plan->aggstrategy == AGG_SORTED && plan->groupingSets == NIL);
	*stand_in = (GroupTest) {
		{T_ExprState, .flags = EEO_FLAG_IS_QUAL, .evalfunc = run_group_test},
		*place,
		test,
		arg};
	*place = &stand_in->expr;
}

void
runsort_aggregate_replace_final(AggStatePerAgg aggregate, PGFunction stand_in,
								void *extra)
{
	Assert(aggregate->finalfn.fn_oid == aggregate->finalfn_oid);
	aggregate->finalfn = (FmgrInfo) {.fn_addr = stand_in,
									 .fn_extra = extra,
									 .fn_mcxt = CurrentMemoryContext};

	/* Core only tests this OID, to see whether there is a function to call. */
	if (!OidIsValid(aggregate->finalfn_oid))
		aggregate->finalfn_oid = aggregate->aggref->aggfnoid;
}

Datum
runsort_aggregate_call_original(FmgrInfo *original, FunctionCallInfo fcinfo)
{
	AggState *state = castNode(AggState, fcinfo->context);
	AggStatePerTrans trans = &state->pertrans[state->curperagg->transno];
	AggStatePerGroup result = runsort_aggregate_current_value(state);

	fcinfo->args[0].isnull = result->transValueIsNull;
	fcinfo->args[0].value = MakeExpandedObjectReadOnly(
		result->transValue, result->transValueIsNull, trans->transtypeLen);

	if (!OidIsValid(original->fn_oid))
	{
		fcinfo->isnull = PG_ARGISNULL(0);
		return PG_GETARG_DATUM(0);
	}

	for (int i = 0; original->fn_strict && i < PG_NARGS(); i++)
	{
		if (PG_ARGISNULL(i))
			PG_RETURN_NULL();
	}
	fcinfo->flinfo = original;
	return FunctionCallInvoke(fcinfo);
}

AggStatePerAgg
runsort_aggregate_begin_transitions(AggState *state, AggStatePerTrans trans)
{
	AggStatePerAgg finishing = state->curperagg;

	Assert(finishing != NULL && &state->pertrans[finishing->transno] == trans);
	state->curperagg = NULL;
	state->curpertrans = trans;
	return finishing;
}

void
runsort_aggregate_end_transitions(AggState *state, AggStatePerAgg finishing)
{
	state->curpertrans = NULL;
	state->curperagg = finishing;
}
