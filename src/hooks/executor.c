/*
 * executor.c
 *	  The executor's hooks.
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

#include "coverage.h"
#include "hooks/executor.h"
#include "hooks/jit.h"
#include "hooks/node.h"

static ExecutorStart_hook_type next_executor_start;
static explain_per_node_hook_type next_explain_node;

static void (*node_visitor)(PlanState *state);
static void (*query_visitor)(QueryDesc *query);

/* Subplans are met more than once.  An attached node needs no second look. */
static bool
walk(PlanState *state, void *compile)
{
	if (state == NULL || runsort_node_find(state) != NULL)
		return false;
	planstate_tree_walker(state, walk, compile);
	node_visitor(state);
	if (*(bool *) compile)
		runsort_jit_compile_node(state);
	return false;
}

static void
executor_start(QueryDesc *query, int eflags)
{
	bool wanted = !(eflags & EXEC_FLAG_EXPLAIN_ONLY) &&
				  runsort_coverage_is_on(RUNSORT_FOR_QUERY);
	PlannedStmt *suspended = wanted ? runsort_jit_suspend(query) : NULL;
	bool compile = suspended != NULL;
	MemoryContext caller_context;
	ListCell *cell;

	next_executor_start(query, eflags);
	if (!wanted)
		return;
	if (suspended != NULL)
		runsort_jit_resume(query, suspended);

	caller_context = MemoryContextSwitchTo(query->estate->es_query_cxt);
	walk(query->planstate, &compile);

	/* The tree misses the subplans of expressions that are set up later. */
	foreach(cell, query->estate->es_subplanstates)
		walk(lfirst(cell), &compile);

	query_visitor(query);
	MemoryContextSwitchTo(caller_context);
}

static void
explain_node(PlanState *state, List *ancestors, const char *relationship,
			 const char *plan_name, ExplainState *es)
{
	RunsortNode *node = runsort_node_find(state);

	if (es->analyze && node != NULL && node->methods->explain != NULL)
		node->methods->explain(node, es);

	if (next_explain_node != NULL)
		next_explain_node(state, ancestors, relationship, plan_name, es);
}

void
runsort_executor_init(void (*visit_node)(PlanState *state),
					  void (*visit_query)(QueryDesc *query))
{
	node_visitor = visit_node;
	query_visitor = visit_query;

	next_executor_start =
		ExecutorStart_hook ? ExecutorStart_hook : standard_ExecutorStart;
	ExecutorStart_hook = executor_start;
	next_explain_node = runsort_swap_explain_per_node_hook(explain_node);
}
