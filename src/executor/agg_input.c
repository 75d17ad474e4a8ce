/*
 * agg_input.c
 *	  Sorting the input of an aggregate's transition state.
 *
 * To the Agg node, a diverted state is an ordinary one that needs no sort.  Its
 * transition expression still evaluates the FILTER and all the arguments, but
 * the step that would hand them to a tuplesort calls us instead.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "compat.h"
#include "executor/agg_input.h"
#include "settings.h"

/* The list of DISTINCT starts with that of ORDER BY, if there are both. */
static void
describe_rows(RunsortAggInput *input)
{
	Aggref *aggref = input->trans->aggref;
	List *clauses =
		aggref->aggdistinct ? aggref->aggdistinct : aggref->aggorder;

	input->desc = ExecTypeFromTL(aggref->args);
	input->nkeys = list_length(clauses);
	input->keys = palloc(input->nkeys * sizeof(RunsortKeyDef));
	for (int i = 0; i < input->nkeys; i++)
	{
		SortGroupClause *clause = list_nth_node(SortGroupClause, clauses, i);
		TargetEntry *target = get_sortgroupclause_tle(clause, aggref->args);

		input->keys[i] = runsort_key_from_operator(
			target->resno - 1, clause->sortop,
			exprCollation((Node *) target->expr), clause->nulls_first);
	}
	runsort_matcher_init(&input->matcher, input->desc, input->keys,
						 input->nkeys);
	runsort_block_init(&input->block, input->desc->natts);
}

static void
create_sort(RunsortAggGroup *group)
{
	RunsortAggInput *input = group->input;
	MemoryContext caller_context =
		MemoryContextSwitchTo(input->state->ss.ps.state->es_query_cxt);

	if (input->desc == NULL)
		describe_rows(input);
	group->sort = runsort_create(input->desc, input->keys, input->nkeys);
	MemoryContextSwitchTo(caller_context);
}

void
runsort_agg_input_discard(RunsortAggGroup *group)
{
	if (group->rows == 0)
		return;

	if (group->sorted)
		runsort_history_finish(group->input->history,
							   runsort_stats(group->sort));
	runsort_end(group->sort);
	group->rows = 0;
}

static void
at_group_end(Datum arg)
{
	runsort_agg_input_discard((RunsortAggGroup *) DatumGetPointer(arg));
}

static pg_noinline void
begin_group(RunsortAggGroup *group)
{
	AggStatePerTrans trans = group->input->trans;
	Plan *plan = group->input->state->ss.ps.plan;
	RunsortOptions options = runsort_settings_options(work_mem);

	if (group->sort == NULL)
		create_sort(group);

	/* Each final function that shares an ordered set reads it afresh. */
	options.random_access =
		trans->aggshared && AGGKIND_IS_ORDERED_SET(trans->aggref->aggkind);
	options.expected_rows =
		outerPlan(plan)->plan_rows / (double) Max(((Agg *) plan)->numGroups, 1);
	runsort_begin(group->sort, &options);
	group->sorted = false;

	/* This also runs at a rescan, and at the node's end. */
	RegisterExprContextCallback(group->context, at_group_end,
								PointerGetDatum(group));
}

static inline void
collect(ExprEvalStep *step, const Datum *values, const bool *isnull)
{
	RunsortAggGroup *group = step->d.cparam.paramarg;

	if (unlikely(group->rows == 0))
		begin_group(group);
	group->rows++;
	runsort_put(group->sort, values, isnull);
}

static inline AggStatePerTrans
trans_of(const ExprEvalStep *step)
{
	return ((RunsortAggGroup *) step->d.cparam.paramarg)->input->trans;
}

/* Each of these finds the row where the step that it replaces would. */
static void
collect_datum(ExprState *expr, ExprEvalStep *step, ExprContext *context)
{
	collect(step, step->resvalue, step->resnull);
}

static void
collect_tuple(ExprState *expr, ExprEvalStep *step, ExprContext *context)
{
	TupleTableSlot *slot = trans_of(step)->sortslot;

	collect(step, slot->tts_values, slot->tts_isnull);
}

/* Like ordered_set_transition(), this skips NULLs. */
static void
collect_argument(ExprState *expr, ExprEvalStep *step, ExprContext *context)
{
	NullableDatum *argument = &trans_of(step)->transfn_fcinfo->args[1];

	if (!argument->isnull)
		collect(step, &argument->value, &argument->isnull);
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

/*
 * The expression is edited, because building it again would set up each of its
 * SubPlans twice.  Any machine code has the old steps, so it is interpreted.
 */
void
runsort_agg_input_redirect(ExprState *expr, RunsortAggInput *const *inputs)
{
	for (int i = 0; i < expr->steps_len; i++)
	{
		ExprEvalStep *step = &expr->steps[i];
		ExprEvalOp opcode = ExecEvalStepOp(expr, step);
		ExecEvalSubroutine collector = collector_for(opcode);

		if (collector != NULL && inputs[step->d.agg_trans.transno] != NULL)
		{
			RunsortAggGroup *group = &inputs[step->d.agg_trans.transno]
										  ->groups[step->d.agg_trans.setno];

			opcode = EEOP_PARAM_CALLBACK;
			memset(&step->d, 0, sizeof(step->d));
			step->d.cparam.paramfunc = collector;
			step->d.cparam.paramarg = group;
		}
		step->opcode = opcode;
	}
	expr->flags &=
		~(EEO_FLAG_INTERPRETER_INITIALIZED | EEO_FLAG_DIRECT_THREADED);
	ExecReadyInterpretedExpr(expr);
}

RunsortAggGroup *
runsort_agg_input_read(RunsortAggInput *input)
{
	RunsortAggGroup *group = &input->groups[input->state->current_set];

	if (group->rows == 0)
		return NULL;

	runsort_block_clear(&input->block);
	if (group->sorted)
		runsort_rescan(group->sort);
	else
	{
		runsort_sort(group->sort);
		group->sorted = true;
		if (input->history->id == 0)
			runsort_history_show(input->history, runsort_stats(group->sort));
	}
	return group;
}

RunsortAggInput *
runsort_agg_input_divert(AggState *state, AggStatePerTrans trans,
						 RunsortHistoryLine *history)
{
	RunsortAggInput *input = palloc0(sizeof(RunsortAggInput));
	int nsets = Max(state->maxsets, 1);

	input->state = state;
	input->trans = trans;
	input->history = history;
	input->groups = palloc(nsets * sizeof(RunsortAggGroup));
	for (int i = 0; i < nsets; i++)
		input->groups[i] = (RunsortAggGroup) {.input = input,
											  .context = state->aggcontexts[i]};

	runsort_agg_forgo_sort(trans);
	return input;
}
