/*
 * jit.c
 *	  Compiling a query's expressions after we have edited them.
 *
 * Device: late compilation.  Core hands each expression to the JIT as it builds
 * it, and cannot take one back.  So the transition expression of an Agg node
 * that sorts, often a query's largest, would be optimized and emitted twice:
 * before aggregate.c edits it, and after.  Such a query starts from a copy of
 * its PlannedStmt that asks for no JIT, and we compile its aggregates, filters,
 * projections and join conditions.  Core has no list of a node's expressions,
 * and the others, such as hash keys, are interpreted.
 */
#include "postgres.h"

#include "executor/execExpr.h"
#include "executor/nodeAgg.h"
#include "jit/jit.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"

#include "compat.h"
#include "hooks/jit.h"

static bool
has_sorting_aggref(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Aggref))
	{
		Aggref *aggref = (Aggref *) node;

		return (aggref->aggorder != NIL || aggref->aggdistinct != NIL) &&
			   !RUNSORT_AGGREF_IS_PRESORTED(aggref);
	}
	return expression_tree_walker(node, has_sorting_aggref, context);
}

static bool any_plan_has_sorting_agg(List *plans);

static bool
has_sorting_agg(Plan *plan)
{
	if (plan == NULL)
		return false;

	check_stack_depth();
	switch (nodeTag(plan))
	{
		case T_Agg:
			return has_sorting_aggref((Node *) plan->targetlist, NULL) ||
				   has_sorting_aggref((Node *) plan->qual, NULL) ||
				   has_sorting_agg(outerPlan(plan));
		case T_Append:
			return any_plan_has_sorting_agg(((Append *) plan)->appendplans);
		case T_MergeAppend:
			return any_plan_has_sorting_agg(((MergeAppend *) plan)->mergeplans);
		case T_SubqueryScan:
			return has_sorting_agg(((SubqueryScan *) plan)->subplan);
		default:
			return has_sorting_agg(outerPlan(plan)) ||
				   has_sorting_agg(innerPlan(plan));
	}
}

static bool
any_plan_has_sorting_agg(List *plans)
{
	ListCell *cell;

	foreach(cell, plans)
	{
		if (has_sorting_agg(lfirst(cell)))
			return true;
	}
	return false;
}

PlannedStmt *
runsort_jit_suspend(QueryDesc *query)
{
	PlannedStmt *original = query->plannedstmt;

	if (!(original->jitFlags & PGJIT_EXPR) ||
		!(has_sorting_agg(original->planTree) ||
		  any_plan_has_sorting_agg(original->subplans)))
		return NULL;

	query->plannedstmt = palloc(sizeof(PlannedStmt));
	*query->plannedstmt = *original;
	query->plannedstmt->jitFlags = PGJIT_NONE;
	return original;
}

void
runsort_jit_resume(QueryDesc *query, PlannedStmt *original)
{
	EState *estate = query->estate;

	Assert(estate->es_jit_flags == PGJIT_NONE && estate->es_jit == NULL);
	estate->es_jit_flags = original->jitFlags;

	/* A hook that we called may have put a plan of its own in place of ours. */
	if (query->plannedstmt->planTree == original->planTree)
		estate->es_plannedstmt = query->plannedstmt = original;
}

/* One that is compiled already, or that has been run, is left as it is. */
static void
compile(ExprState *expr)
{
	if (expr != NULL && expr->evalfunc == ExecInterpExprStillValid)
		(void) jit_compile_expr(expr);
}

void
runsort_jit_compile_node(PlanState *state)
{
	compile(state->qual);
	if (state->ps_ProjInfo != NULL)
		compile(&state->ps_ProjInfo->pi_state);

	if (IsA(state, NestLoopState) || IsA(state, MergeJoinState) ||
		IsA(state, HashJoinState))
		compile(((JoinState *) state)->joinqual);
	if (IsA(state, HashJoinState))
		compile(((HashJoinState *) state)->hashclauses);
	if (IsA(state, AggState))
	{
		AggState *agg = (AggState *) state;

		for (int i = 0; i < agg->numphases; i++)
			compile(agg->phases[i].evaltrans);
	}
}
