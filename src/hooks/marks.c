/*
 * marks.c
 *	  Carrying a merge join's marks and restores to the engine.
 *
 * Device: the mark proxy.  ExecMarkPos() and ExecRestrPos() dispatch on the
 * node's tag, and only a custom scan gets to choose the function.  So for the
 * length of each fetch from the join, a custom scan stands in for its inner
 * child.  Between fetches, when rescans, EXPLAIN and the parallel machinery
 * walk the tree, it is as core built it.  An error leaves the proxy in place,
 * in a tree that nothing uses again.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/extensible.h"

#include "hooks/marks.h"

typedef struct Proxy
{
	CustomScanState scan;
	CustomScan plan;
	RunsortNode *inner;
} Proxy;

typedef struct JoinNode
{
	RunsortNode base;
	Proxy proxy;
} JoinNode;

static TupleTableSlot *
proxy_fetch(PlanState *proxy)
{
	return ExecProcNode(outerPlanState(proxy));
}

static void
proxy_mark(CustomScanState *scan)
{
	RunsortNode *inner = ((Proxy *) scan)->inner;

	inner->methods->mark(inner);
}

static void
proxy_restore(CustomScanState *scan)
{
	RunsortNode *inner = ((Proxy *) scan)->inner;

	inner->methods->restore(inner);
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
	JoinNode *node = runsort_node_of(join);
	PlanState *inner = innerPlanState(join);
	TupleTableSlot *slot;

	Assert(inner == node->proxy.inner->state);
	innerPlanState(join) = &node->proxy.scan.ss.ps;
	slot = node->base.core_fetch(join);

	/* Changed parameters would have been meant for the real child. */
	Assert(innerPlanState(join)->chgParam == NULL);
	innerPlanState(join) = inner;
	return slot;
}

static const RunsortNodeMethods join_methods = {.fetch = join_fetch};

/* The proxy is a whole node, for tools that inspect a query as it runs. */
static void
init_proxy(Proxy *proxy, PlanState *inner)
{
	Plan *plan = &proxy->plan.scan.plan;
	PlanState *state = &proxy->scan.ss.ps;

	*plan = *inner->plan;
	NodeSetTag(plan, T_CustomScan);
	plan->initPlan = NIL;
	outerPlan(plan) = inner->plan;
	proxy->plan.methods = &proxy_plan_methods;

	NodeSetTag(state, T_CustomScanState);
	state->plan = plan;
	state->state = inner->state;
	state->ExecProcNode = proxy_fetch;
	state->ExecProcNodeReal = proxy_fetch;
	outerPlanState(state) = inner;
	proxy->scan.methods = &proxy_methods;
}

void
runsort_marks_redirect(MergeJoinState *join)
{
	JoinNode *node =
		runsort_node_attach(&join->js.ps, &join_methods, sizeof(JoinNode));

	node->proxy.inner = runsort_node_of(innerPlanState(join));
	Assert(node->proxy.inner->methods->mark != NULL &&
		   node->proxy.inner->methods->restore != NULL);
	init_proxy(&node->proxy, innerPlanState(join));
}
