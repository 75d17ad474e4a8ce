/*
 * merge_join.c
 *	  Carrying a merge join's marks and restores to the engine.
 *
 * ExecMarkPos and ExecRestrPos dispatch on the node's tag, and only a custom
 * scan gets to choose the function.  So for the length of each fetch from the
 * join, a custom scan stands in for its inner Sort.  Between fetches, when
 * rescans, EXPLAIN and the parallel machinery walk the tree, it is as core
 * built it.  An error leaves the proxy in place, in a tree that nothing uses
 * again.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/extensible.h"

#include "executor/merge_join.h"

typedef struct RunsortJoinProxy
{
	CustomScanState scan;
	RunsortSortNode *inner;
	ExecProcNodeMtd core_join_fetch;
	CustomScan plan;
} RunsortJoinProxy;

static TupleTableSlot *
proxy_fetch(PlanState *proxy)
{
	return ExecProcNode(outerPlanState(proxy));
}

static void
proxy_mark(CustomScanState *scan)
{
	runsort_sort_node_mark(((RunsortJoinProxy *) scan)->inner);
}

static void
proxy_restore(CustomScanState *scan)
{
	runsort_sort_node_restore(((RunsortJoinProxy *) scan)->inner);
}

static const CustomScanMethods proxy_plan_methods = {
	.CustomName = "pg_runsort",
};

static const CustomExecMethods proxy_methods = {
	.CustomName = "pg_runsort",
	.MarkPosCustomScan = proxy_mark,
	.RestrPosCustomScan = proxy_restore,
};

static TupleTableSlot *
join_fetch(PlanState *join)
{
	PlanState *sort = innerPlanState(join);
	RunsortJoinProxy *proxy = runsort_sort_node_of(sort)->join_proxy;
	TupleTableSlot *slot;

	innerPlanState(join) = &proxy->scan.ss.ps;
	slot = proxy->core_join_fetch(join);
	innerPlanState(join) = sort;
	return slot;
}

/* The proxy is a whole node, for tools that inspect a query as it runs. */
static RunsortJoinProxy *
create_proxy(PlanState *sort)
{
	RunsortJoinProxy *proxy = palloc0(sizeof(RunsortJoinProxy));
	Plan *plan = &proxy->plan.scan.plan;
	PlanState *state = &proxy->scan.ss.ps;

	*plan = *sort->plan;
	NodeSetTag(plan, T_CustomScan);
	plan->initPlan = NIL;
	outerPlan(plan) = sort->plan;
	proxy->plan.methods = &proxy_plan_methods;

	NodeSetTag(state, T_CustomScanState);
	state->plan = plan;
	state->state = sort->state;
	state->ExecProcNode = proxy_fetch;
	state->ExecProcNodeReal = proxy_fetch;
	outerPlanState(state) = sort;
	proxy->scan.methods = &proxy_methods;
	return proxy;
}

void
runsort_merge_join_attach(MergeJoinState *join, RunsortSortNode *inner)
{
	RunsortJoinProxy *proxy;

	if (inner->join_proxy != NULL)
		return;

	proxy = create_proxy(&inner->state->ss.ps);
	proxy->inner = inner;
	proxy->core_join_fetch = join->js.ps.ExecProcNodeReal;
	inner->join_proxy = proxy;
	ExecSetExecProcNode(&join->js.ps, join_fetch);
}
