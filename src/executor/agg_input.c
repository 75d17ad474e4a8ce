/*
 * agg_input.c
 *	  Sorting the input of an aggregate's transition state.
 *
 * To the Agg node, a diverted state is an ordinary one that needs no sort.  It
 * evaluates the FILTER and all the arguments, ORDER BY expressions included,
 * and calls collect_row in place of the transition function.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "catalog/pg_aggregate.h"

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
begin_group(RunsortAggGroup *group, FunctionCallInfo fcinfo)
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
	AggRegisterCallback(fcinfo, at_group_end, PointerGetDatum(group));
}

static Datum
collect_row(PG_FUNCTION_ARGS)
{
	RunsortAggInput *input = fcinfo->flinfo->fn_extra;
	RunsortAggGroup *group = &input->groups[input->state->current_set];
	int ncolumns = PG_NARGS() - 1;

	fcinfo->isnull = PG_ARGISNULL(0);

	for (int i = 0; i < ncolumns; i++)
	{
		if (PG_ARGISNULL(i + 1) && i < input->strict_columns)
			return PG_GETARG_DATUM(0);
		input->values[i] = PG_GETARG_DATUM(i + 1);
		input->isnull[i] = PG_ARGISNULL(i + 1);
	}

	if (unlikely(group->rows == 0))
		begin_group(group, fcinfo);
	group->rows++;
	runsort_put(group->sort, input->values, input->isnull);
	return PG_GETARG_DATUM(0);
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
	FmgrInfo *collector = palloc0(sizeof(FmgrInfo));
	int nsets = Max(state->maxsets, 1);
	int nargs = trans->numInputs + 1;

	input->state = state;
	input->trans = trans;
	input->history = history;
	input->transition = trans->transfn_fcinfo;
	input->values = palloc(trans->numInputs * sizeof(Datum));
	input->isnull = palloc(trans->numInputs * sizeof(bool));
	input->groups = palloc0(nsets * sizeof(RunsortAggGroup));
	for (int i = 0; i < nsets; i++)
		input->groups[i].input = input;

	/* ordered_set_transition is not strict, but it too skips NULLs. */
	if (trans->transfn.fn_strict ||
		AGGKIND_IS_ORDERED_SET(trans->aggref->aggkind))
		input->strict_columns = trans->numTransInputs;

	collector->fn_addr = collect_row;
	collector->fn_nargs = (short) nargs;
	collector->fn_extra = input;
	collector->fn_mcxt = CurrentMemoryContext;

	trans->transfn_fcinfo = palloc0(SizeForFunctionCallInfo(nargs));
	InitFunctionCallInfoData(*trans->transfn_fcinfo, collector, nargs,
							 trans->aggCollation, (Node *) state, NULL);
	trans->numTransInputs = trans->numInputs;
	runsort_agg_forgo_sort(trans);
	return input;
}
