/*
 * takeover.c
 *	  The types of plan node that we take over.
 */
#include "postgres.h"

#include "hooks/marks.h"
#include "sort_nodes/agg.h"
#include "sort_nodes/gather_merge.h"
#include "sort_nodes/incremental_sort.h"
#include "sort_nodes/parents.h"
#include "sort_nodes/sort.h"
#include "sort_nodes/takeover.h"

/*
 * "child" may be asked to mark and restore by a parent that we cannot
 * intercept.  If those calls would end at a Sort, core must do that sort.
 */
static void
leave_marks_to_core(PlanState *child, RunsortObstacle obstacle)
{
	RunsortSortNode *node;

	while (child != NULL && IsA(child, ResultState))
		child = outerPlanState(child);

	node = runsort_sort_node_find(child);
	if (node != NULL && castNode(SortState, child)->randomAccess)
		node->obstacle = obstacle;
}

static void
visit_merge_join(MergeJoinState *join)
{
	PlanState *inner = innerPlanState(join);

	if (join->mj_SkipMarkRestore)
		return;

	if (runsort_sort_node_find(inner) != NULL)
		runsort_marks_redirect(join);
	else
		leave_marks_to_core(inner, RUNSORT_MARKED_THROUGH_RESULT);
}

static void
visit_custom_scan(CustomScanState *scan)
{
	ListCell *cell;

	leave_marks_to_core(outerPlanState(scan), RUNSORT_MARKED_BY_CUSTOM_SCAN);
	leave_marks_to_core(innerPlanState(scan), RUNSORT_MARKED_BY_CUSTOM_SCAN);
	foreach(cell, scan->custom_ps)
		leave_marks_to_core(lfirst(cell), RUNSORT_MARKED_BY_CUSTOM_SCAN);
}

void
runsort_takeover_node(PlanState *state)
{
	switch (nodeTag(state))
	{
		case T_SortState:
			runsort_sort_node_attach((SortState *) state);
			break;
		case T_IncrementalSortState:
			runsort_incremental_sort_attach((IncrementalSortState *) state);
			break;
		case T_AggState:
			runsort_agg_attach((AggState *) state);
			runsort_parent_attach(state);
			break;
		case T_UniqueState:
		case T_GroupState:
		case T_WindowAggState:
			runsort_parent_attach(state);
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
}

void
runsort_takeover_query(QueryDesc *query)
{
	runsort_gather_merge_attach_worker(query);
}
