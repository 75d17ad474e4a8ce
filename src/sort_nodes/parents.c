/*
 * parents.c
 *	  The nodes that read a sort by groups.
 *
 * Such a node tells the sort what it needs, and mostly goes on as before, with
 * fewer rows.  Unique and Agg also take the engine's word for where groups end.
 * Any one sort may still go to core, so each falls back on its own test.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/lsyscache.h"

#include "hooks/aggregate.h"
#include "key/catalog.h"
#include "key/equality.h"
#include "sort_nodes/gather_merge.h"
#include "sort_nodes/incremental_sort.h"
#include "sort_nodes/parents.h"
#include "sort_nodes/sort.h"

/* Fewer rows do not repay setting up a faster test. */
#define MANY_ROWS 1000

/* What we keep for a UniqueState. */
typedef struct UniqueNode
{
	RunsortNode base;
	RunsortSortNode *sort;
} UniqueNode;

/* Core's function keeps the last row in the result slot, until a rescan. */
static TupleTableSlot *
unique_fetch(PlanState *state)
{
	UniqueNode *node = runsort_node_of(state);
	TupleTableSlot *slot;

	if (unlikely(!TTS_EMPTY(state->ps_ResultTupleSlot)))
		return node->base.core_fetch(state);

	slot = ExecProcNode(outerPlanState(state));
	if (TupIsNull(slot) || likely(runsort_sort_node_is_marking(node->sort)))
		return slot;
	return ExecCopySlot(state->ps_ResultTupleSlot, slot);
}

static const RunsortNodeMethods unique_methods = {.fetch = unique_fetch};

static RunsortGroupTest
test_by_marks(void *arg, TupleTableSlot *first, TupleTableSlot *row)
{
	RunsortSortNode *sort = arg;

	if (unlikely(!runsort_sort_node_is_marking(sort)))
		return RUNSORT_GROUP_UNKNOWN;
	return runsort_sort_node_relation(sort) == RUNSORT_NEW_GROUP ?
			   RUNSORT_GROUP_ENDED :
			   RUNSORT_GROUP_GOES_ON;
}

static RunsortGroupTest
test_by_bits(void *arg, TupleTableSlot *first, TupleTableSlot *row)
{
	const RunsortEquality *equality = arg;
	int column = equality->def.column;

	slot_getsomeattrs(first, column + 1);
	slot_getsomeattrs(row, column + 1);
	if (unlikely(first->tts_isnull[column] || row->tts_isnull[column]))
		return RUNSORT_GROUP_UNKNOWN;
	return ((first->tts_values[column] ^ row->tts_values[column]) &
			equality->own_bits) == 0 ?
			   RUNSORT_GROUP_GOES_ON :
			   RUNSORT_GROUP_ENDED;
}

/*
 * Once an Agg's own sorts are fast, much of its time goes on finding the groups
 * of its presorted input.  For one plain integer that takes no expression.
 */
static void
try_test_by_bits(AggState *state)
{
	Agg *plan = castNode(Agg, state->ss.ps.plan);
	Form_pg_attribute attribute;
	RunsortEquality *equality;
	RunsortKeyDef key;
	Oid less;

	if (plan->aggstrategy != AGG_SORTED || plan->groupingSets != NIL ||
		plan->numCols != 1 || outerPlan(plan)->plan_rows < MANY_ROWS)
		return;
	less = get_ordering_op_for_equality_op(plan->grpOperators[0], false);
	if (!OidIsValid(less))
		return;

	key = runsort_key_from_operator(plan->grpColIdx[0] - 1, less,
									plan->grpCollations[0], false);
	attribute =
		TupleDescAttr(ExecGetResultType(outerPlanState(state)), key.column);
	equality = palloc(sizeof(RunsortEquality));
	runsort_equality_init(equality, &key, attribute->attlen,
						  attribute->attbyval);
	if (equality->method == RUNSORT_EQUAL_BY_BITS &&
		runsort_key_equality_operator(&key) == plan->grpOperators[0])
		runsort_aggregate_replace_group_test(state, test_by_bits, equality);
}

void
runsort_parent_attach(PlanState *parent)
{
	PlanState *child = outerPlanState(parent);
	RunsortNeeds *needs = runsort_incremental_sort_needs(child);
	RunsortSortNode *sort = runsort_sort_node_find(child);

	if (needs != NULL)
	{
		*needs = runsort_needs_of(parent, (Sort *) child->plan);
		return;
	}

	if (sort == NULL)
		sort = runsort_gather_merge_sort(child);
	if (sort == NULL && IsA(parent, AggState) &&
		runsort_node_find(parent) != NULL)
		try_test_by_bits((AggState *) parent);
	if (sort == NULL || sort->has_parents_needs)
		return;
	sort->needs = runsort_needs_of(parent, (Sort *) sort->base.state->plan);
	sort->has_parents_needs = true;

	if (!sort->needs.marked)
		return;
	if (IsA(parent, UniqueState))
	{
		UniqueNode *node =
			runsort_node_attach(parent, &unique_methods, sizeof(UniqueNode));

		node->sort = sort;
	}
	else if (IsA(parent, AggState))
		runsort_aggregate_replace_group_test(castNode(AggState, parent),
											 test_by_marks, sort);
}
