/*
 * takeover.c
 *	  Putting the engine behind the sorts of each query that starts.
 *
 * We leave the plan alone, and change which function its nodes run once the
 * executor has built their states.  So cached plans, EXPLAIN and the passing
 * down of LIMIT need nothing from us, and parallel workers do as the leader
 * does.  EvalPlanQual builds its states without the hook, so rechecks use
 * core's sort.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"

#include "executor/agg_node.h"
#include "executor/gather_merge.h"
#include "executor/incremental_node.h"
#include "executor/merge_join.h"
#include "executor/sort_explain.h"
#include "executor/sort_node.h"
#include "executor/takeover.h"
#include "settings.h"

static ExecutorStart_hook_type next_executor_start = NULL;

/*
 * "child" may be asked to mark and restore by a parent that we cannot
 * intercept.  If those calls would end at a Sort, core must do that sort.
 */
static void
leave_marks_to_core(PlanState *child, const char *reason)
{
	RunsortSortNode *node;

	while (child != NULL && IsA(child, ResultState))
		child = outerPlanState(child);

	node = runsort_sort_node_find(child);
	if (node != NULL && node->state->randomAccess)
		node->left_to_core = reason;
}

static void
visit_merge_join(MergeJoinState *join)
{
	PlanState *inner = innerPlanState(join);
	RunsortSortNode *node = runsort_sort_node_find(inner);

	if (join->mj_SkipMarkRestore)
		return;

	if (node != NULL)
		runsort_merge_join_attach(join, node);
	else
		leave_marks_to_core(inner,
							"a merge join reads it through a Result node");
}

static void
visit_custom_scan(CustomScanState *scan)
{
	const char *reason = "a custom scan needs random access to it";
	ListCell *cell;

	leave_marks_to_core(outerPlanState(scan), reason);
	leave_marks_to_core(innerPlanState(scan), reason);
	foreach(cell, scan->custom_ps)
		leave_marks_to_core(lfirst(cell), reason);
}

static void
visit_agg(AggState *state, Bitmapset **seen)
{
	int id = state->ss.ps.plan->plan_node_id;

	if (bms_is_member(id, *seen))
		return;
	*seen = bms_add_member(*seen, id);
	runsort_agg_node_attach(state);
}

/*
 * Children come first.  A subplan's nodes are visited more than once, so
 * "context" points to the set of the Agg nodes seen.
 */
static bool
visit_node(PlanState *state, void *context)
{
	if (state == NULL)
		return false;

	planstate_tree_walker(state, visit_node, context);

	switch (nodeTag(state))
	{
		case T_SortState:
			runsort_sort_node_attach((SortState *) state);
			break;
		case T_IncrementalSortState:
			runsort_incremental_node_attach((IncrementalSortState *) state);
			break;
		case T_AggState:
			visit_agg((AggState *) state, context);
			break;
		case T_GatherMergeState:
			runsort_gather_merge_attach((GatherMergeState *) state);
			break;
		case T_MergeJoinState:
			visit_merge_join((MergeJoinState *) state);
			break;
		case T_CustomScanState:
			visit_custom_scan((CustomScanState *) state);
			break;
		default:
			break;
	}
	return false;
}

static void
executor_start(QueryDesc *query, int eflags)
{
	MemoryContext caller_context;
	Bitmapset *seen = NULL;
	ListCell *cell;

	next_executor_start(query, eflags);

	if (!runsort_enabled || (eflags & EXEC_FLAG_EXPLAIN_ONLY))
		return;

	caller_context = MemoryContextSwitchTo(query->estate->es_query_cxt);
	visit_node(query->planstate, &seen);

	/* The tree misses the subplans of expressions that are set up later. */
	foreach(cell, query->estate->es_subplanstates)
		visit_node(lfirst(cell), &seen);

	runsort_gather_merge_attach_worker(query);
	MemoryContextSwitchTo(caller_context);
}

void
runsort_takeover_init(void)
{
	next_executor_start =
		ExecutorStart_hook ? ExecutorStart_hook : standard_ExecutorStart;
	ExecutorStart_hook = executor_start;

	runsort_sort_explain_init();
}
