/*
 * needs.c
 *	  What a sorting node's parent needs of it, where that is less than all.
 *
 * A sort may drop only rows that its parent would have ignored.  Where a plan
 * is not plainly of a shape that we know, the parent needs everything.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_type.h"
#include "executor/nodeAgg.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "compat.h"
#include "key/catalog.h"
#include "key/equality.h"
#include "sort_nodes/needs.h"

#define NO_MATCH (-1)

/* Some of a parent's input columns, and what makes their values equal. */
typedef struct Columns
{
	int count;
	const AttrNumber *numbers;
	const Oid *operators;
	const Oid *collations;
} Columns;

/* The sort's key that brings a column's equal values together. */
static int
find_key(const Sort *sort, AttrNumber column, Oid equality, Oid collation)
{
	for (int i = 0; i < sort->numCols; i++)
	{
		RunsortKeyDef key;

		if (sort->sortColIdx[i] != column || sort->collations[i] != collation)
			continue;
		key = runsort_key_from_operator(column, sort->sortOperators[i],
										collation, false);
		if (runsort_key_members(&key).equality == equality)
			return i;
	}
	return NO_MATCH;
}

/*
 * If the columns and the sort's first "known" keys are together just some of
 * its leading keys, in any order, return how many.
 */
static int
match_keys(const Sort *sort, int known, Columns columns)
{
	Bitmapset *matched = NULL;
	int end = known;

	for (int i = 0; known != NO_MATCH && i < columns.count; i++)
	{
		int key = find_key(sort, columns.numbers[i], columns.operators[i],
						   columns.collations[i]);

		if (key == NO_MATCH)
			return NO_MATCH;
		if (key >= known)
			matched = bms_add_member(matched, key);
		end = Max(end, key + 1);
	}
	return bms_num_members(matched) == end - known ? end : NO_MATCH;
}

/* Unique and Group return each group's first row. */
static RunsortNeeds
first_of_each(const Sort *sort, Columns columns, bool marked)
{
	int keys = match_keys(sort, 0, columns);

	if (keys <= 0)
		return (RunsortNeeds) {0};
	return (RunsortNeeds) {runsort_quota_of_one(keys), marked};
}

static RunsortNeeds
of_unique(const Unique *plan, const Sort *sort)
{
	return first_of_each(sort,
						 (Columns) {plan->numCols, plan->uniqColIdx,
									plan->uniqOperators, plan->uniqCollations},
						 true);
}

static RunsortNeeds
of_group(const Group *plan, const Sort *sort)
{
	return first_of_each(sort,
						 (Columns) {plan->numCols, plan->grpColIdx,
									plan->grpOperators, plan->grpCollations},
						 false);
}

bool
runsort_needs_no_order(const Aggref *aggref)
{
	return aggref->aggfnoid == F_COUNT_ANY && aggref->aggdistinct != NIL;
}

/* Does the aggregate skip each row that ties with the last on all the keys? */
static bool
ignores_duplicates(Aggref *aggref, const Sort *sort)
{
	ListCell *cell;

	if (aggref->aggdistinct == NIL || !RUNSORT_AGGREF_IS_PRESORTED(aggref) ||
		aggref->aggfilter != NULL)
		return false;

	foreach(cell, aggref->aggdistinct)
	{
		SortGroupClause *clause = lfirst_node(SortGroupClause, cell);
		Expr *argument = get_sortgroupclause_tle(clause, aggref->args)->expr;
		Oid collation = exprCollation((Node *) argument);

		while (IsA(argument, RelabelType))
			argument = ((RelabelType *) argument)->arg;
		if (IsA(argument, Const))
			continue;
		if (!IsA(argument, Var) ||
			find_key(sort, ((Var *) argument)->varattno, clause->eqop,
					 collation) == NO_MATCH)
			return false;
	}
	return true;
}

/* Is this one of the group's keys, with only one spelling for each value? */
static bool
is_same_throughout(const Var *var, const Sort *sort, int group_keys)
{
	for (int i = 0; i < group_keys; i++)
	{
		RunsortKeyDef key;
		RunsortEquality equality;
		int16 length;
		bool by_value;

		if (sort->sortColIdx[i] != var->varattno)
			continue;
		key = runsort_key_from_operator(i, sort->sortOperators[i],
										sort->collations[i], false);
		get_typlenbyval(var->vartype, &length, &by_value);
		runsort_equality_init(&equality, &key, length, by_value);
		return equality.method != RUNSORT_EQUAL_BY_FUNCTION;
	}
	return false;
}

/* Could the result tell which of a group's rows came first? */
static bool
shows_first_row(Agg *plan, const Sort *sort, int group_keys)
{
	List *outputs = list_make2(plan->plan.targetlist, plan->plan.qual);
	ListCell *cell;

	foreach(cell, pull_var_clause((Node *) outputs, PVC_INCLUDE_AGGREGATES))
	{
		if (IsA(lfirst(cell), Var) &&
			!is_same_throughout(lfirst(cell), sort, group_keys))
			return true;
	}
	return false;
}

static RunsortNeeds
of_agg(AggState *state, const Sort *sort)
{
	Agg *plan = castNode(Agg, state->ss.ps.plan);
	int group_keys =
		match_keys(sort, 0,
				   (Columns) {plan->numCols, plan->grpColIdx,
							  plan->grpOperators, plan->grpCollations});
	bool distinct = true;
	bool ordered = false;

	if (plan->groupingSets != NIL || group_keys == NO_MATCH ||
		(plan->aggstrategy != AGG_PLAIN && plan->aggstrategy != AGG_SORTED))
		return (RunsortNeeds) {0};

	for (int i = 0; i < state->numaggs; i++)
	{
		Aggref *aggref = state->peragg[i].aggref;

		distinct = distinct && ignores_duplicates(aggref, sort);
		ordered |= !runsort_needs_no_order(aggref);
	}
	if (!distinct)
		return (RunsortNeeds) {.quota.group_keys = group_keys,
							   .marked = group_keys > 0};

	ordered = ordered || shows_first_row(plan, sort, group_keys);
	return (RunsortNeeds) {runsort_quota_of_one(sort->numCols),
						   .unordered_keys =
							   ordered ? 0 : sort->numCols - group_keys};
}

/* These three depend on no row after the current one. */
static RunsortCounting
counting_of(const WindowFunc *function)
{
	switch (function->winfnoid)
	{
		case F_ROW_NUMBER:
			return RUNSORT_ROW_NUMBER;
		case F_RANK_:
			return RUNSORT_RANK;
		case F_DENSE_RANK_:
			return RUNSORT_DENSE_RANK;
		default:
			return RUNSORT_NO_QUOTA;
	}
}

/* Get an integer that cannot change while the query runs. */
static bool
find_constant(Node *node, ParamListInfo params, int64 *result)
{
	ParamExternData fetched = {0};
	const ParamExternData *found = &fetched;

	if (IsA(node, Const))
		fetched = (ParamExternData) {((Const *) node)->constvalue,
									 ((Const *) node)->constisnull,
									 .ptype = ((Const *) node)->consttype};
	else if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXTERN &&
			 params != NULL && ((Param *) node)->paramid <= params->numParams)
		found = params->paramFetch != NULL ?
					params->paramFetch(params, ((Param *) node)->paramid, true,
									   &fetched) :
					&params->params[((Param *) node)->paramid - 1];

	if (found->isnull || found->ptype != exprType(node))
		return false;
	if (found->ptype == INT2OID)
		*result = DatumGetInt16(found->value);
	else if (found->ptype == INT4OID)
		*result = DatumGetInt32(found->value);
	else if (found->ptype == INT8OID)
		*result = DatumGetInt64(found->value);
	else
		return false;
	return true;
}

/* What one of a window's run conditions lets by, without the keys. */
static RunsortQuota
quota_of_condition(Node *condition, ParamListInfo params)
{
	OpExpr *test = (OpExpr *) condition;
	int strategy;
	int side;
	int64 limit;

	if (!IsA(condition, OpExpr) || list_length(test->args) != 2)
		return (RunsortQuota) {0};

	side = IsA(linitial(test->args), WindowFunc) ? 0 : 1;
	strategy = get_op_opfamily_strategy(test->opno, INTEGER_BTREE_FAM_OID);
	if (side == 1)
		strategy = BTCommuteStrategyNumber(strategy);
	if (!IsA(list_nth(test->args, side), WindowFunc) ||
		(strategy != BTLessStrategyNumber &&
		 strategy != BTLessEqualStrategyNumber) ||
		!find_constant(list_nth(test->args, 1 - side), params, &limit))
		return (RunsortQuota) {0};

	if (strategy == BTLessStrategyNumber && limit > 1)
		limit--;
	return (RunsortQuota) {counting_of(list_nth(test->args, side)),
						   .most = Max(limit, 1)};
}

/*
 * Unless a quota is met exactly, some later row may be the first to fail the
 * run condition.  Could projecting it raise an error?
 */
static bool
may_fail(List *targets)
{
	ListCell *cell;

	foreach(cell, targets)
	{
		Expr *expr = lfirst_node(TargetEntry, cell)->expr;

		if (!IsA(expr, Var) && !IsA(expr, Const) && !IsA(expr, WindowFunc))
			return true;
	}
	return false;
}

static RunsortNeeds
of_window(WindowAggState *state, const Sort *sort)
{
	WindowAgg *plan = castNode(WindowAgg, state->ss.ps.plan);
	List *outputs = list_make2(plan->plan.targetlist, plan->plan.qual);
	int group_keys;
	int peer_keys;
	ListCell *cell;

	/*
	 * A window above this one would see the rows that fail.  The first of them
	 * is projected too, so that must have no effect.
	 */
	if (plan->runConditionOrig == NIL || !plan->topWindow ||
		contain_volatile_functions((Node *) outputs) ||
		contain_subplans((Node *) outputs))
		return (RunsortNeeds) {0};
	foreach(cell, state->funcs)
	{
		if (counting_of(((WindowFuncExprState *) lfirst(cell))->wfunc) ==
			RUNSORT_NO_QUOTA)
			return (RunsortNeeds) {0};
	}

	group_keys =
		match_keys(sort, 0,
				   (Columns) {plan->partNumCols, plan->partColIdx,
							  plan->partOperators, plan->partCollations});
	peer_keys = match_keys(sort, group_keys,
						   (Columns) {plan->ordNumCols, plan->ordColIdx,
									  plan->ordOperators, plan->ordCollations});

	foreach(cell, plan->runConditionOrig)
	{
		RunsortQuota quota = quota_of_condition(
			lfirst(cell), state->ss.ps.state->es_param_list_info);

		quota.group_keys = group_keys;
		quota.peer_keys =
			quota.counting == RUNSORT_ROW_NUMBER ? group_keys : peer_keys;
		if (quota.counting != RUNSORT_NO_QUOTA && quota.peer_keys != NO_MATCH)
			return (RunsortNeeds) {quota,
								   .marked = may_fail(plan->plan.targetlist)};
	}
	return (RunsortNeeds) {0};
}

RunsortNeeds
runsort_needs_of(PlanState *parent, const Sort *sort)
{
	switch (nodeTag(parent))
	{
		case T_UniqueState:
			return of_unique(castNode(Unique, parent->plan), sort);
		case T_GroupState:
			return of_group(castNode(Group, parent->plan), sort);
		case T_AggState:
			return of_agg((AggState *) parent, sort);
		case T_WindowAggState:
			return of_window((WindowAggState *) parent, sort);
		default:
			return (RunsortNeeds) {0};
	}
}

/* The struct's bytes, which only the same build of the library will read. */
char *
runsort_needs_to_text(const RunsortNeeds *needs)
{
	char *text;

	if (needs->quota.counting == RUNSORT_NO_QUOTA)
		return NULL;
	text = palloc0(2 * sizeof(*needs) + 1);
	(void) hex_encode((const char *) needs, sizeof(*needs), text);
	return text;
}

RunsortNeeds
runsort_needs_from_text(const char *text)
{
	RunsortNeeds needs = {0};

	Assert(text[0] == '\0' || strlen(text) == 2 * sizeof(needs));
	(void) hex_decode(text, Min(strlen(text), 2 * sizeof(needs)),
					  (char *) &needs);
	return needs;
}
