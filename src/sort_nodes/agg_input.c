/*
 * agg_input.c
 *	  Sorting the input of an aggregate's transition state.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "key/catalog.h"
#include "settings.h"
#include "sort_nodes/agg_input.h"
#include "sort_nodes/needs.h"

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
		input->keys[i].unordered = runsort_needs_no_order(aggref);
	}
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
	group->sort = runsort_create(RUNSORT_NARROW_ROWS, input->desc, input->keys,
								 input->nkeys);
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
	options.marked = trans->aggref->aggdistinct != NIL ||
					 AGGKIND_IS_ORDERED_SET(trans->aggref->aggkind);
	if (trans->aggref->aggdistinct != NIL)
		options.quota = runsort_quota_of_one(group->input->nkeys);
	runsort_begin(group->sort, &options);
	group->sorted = false;
	group->nwaiting = 0;

	/* This also runs at a rescan, and at the node's end. */
	RegisterExprContextCallback(group->context, at_group_end,
								PointerGetDatum(group));
}

static void
put_row(RunsortAggSink *sink, const Datum *values, const bool *isnull)
{
	RunsortAggGroup *group = (RunsortAggGroup *) sink;

	if (unlikely(group->rows == 0))
		begin_group(group);
	group->rows++;
	runsort_put(group->sort, values, isnull);
}

static void
put_waiting(RunsortAggGroup *group)
{
	runsort_put_many(group->sort, group->values, group->isnull,
					 group->nwaiting);
	group->nwaiting = 0;
}

static void
put_word(RunsortAggSink *sink, const Datum *values, const bool *isnull)
{
	RunsortAggGroup *group = (RunsortAggGroup *) sink;

	if (unlikely(group->rows == 0))
		begin_group(group);
	group->rows++;
	group->values[group->nwaiting] = *values;
	group->isnull[group->nwaiting] = *isnull;
	if (++group->nwaiting == lengthof(group->values))
		put_waiting(group);
}

static bool
takes_one_word(const Aggref *aggref)
{
	return list_length(aggref->args) == 1 &&
		   get_typbyval(exprType(
			   (Node *) linitial_node(TargetEntry, aggref->args)->expr));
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
		put_waiting(group);
		runsort_sort(group->sort);
		group->sorted = true;
		if (input->history->id == 0)
			runsort_history_show(input->history, runsort_stats(group->sort));
	}
	return group;
}

RunsortAggInput *
runsort_agg_input_create(AggState *state, AggStatePerTrans trans,
						 RunsortHistoryLine *history)
{
	RunsortAggInput *input = palloc0(sizeof(RunsortAggInput));
	int nsets = Max(state->maxsets, 1);

	input->state = state;
	input->trans = trans;
	input->history = history;
	input->groups = palloc(nsets * sizeof(RunsortAggGroup));
	for (int i = 0; i < nsets; i++)
		input->groups[i] = (RunsortAggGroup) {
			.sink = {takes_one_word(trans->aggref) ? put_word : put_row, trans},
			.input = input,
			.context = state->aggcontexts[i]};
	return input;
}
