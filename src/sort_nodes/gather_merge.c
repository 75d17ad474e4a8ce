/*
 * gather_merge.c
 *	  A Gather Merge and the Sort under it, run as one parallel sort.
 *
 * Passing tuples through a queue and a heap one by one costs several times what
 * sorting them does.  So each worker sends its sorted rows in bulk, and they
 * become one more run of the leader's Sort.  To core's Gather Merge there are
 * then no workers to read, and the leader's Sort has every row.
 *
 * Core keeps the whole job if there is a LIMIT to pass down, or EXPLAIN is
 * counting each process's rows.
 */
#include "postgres.h"

#include "executor/execParallel.h"
#include "executor/executor.h"
#include "optimizer/optimizer.h"

#include "hooks/gather.h"
#include "parallel/handshake.h"
#include "parallel/leader.h"
#include "sort_nodes/gather_merge.h"
#include "sort_nodes/sort.h"

/* What we keep for a GatherMergeState. */
typedef struct GatherNode
{
	RunsortNode base;
	RunsortSortNode *child;
	RunsortTupleStream streams[FLEXIBLE_ARRAY_MEMBER]; /* for each worker */
} GatherNode;

/* In a worker, which runs just one plan for its leader. */
static DestReceiver *queue_to_leader = NULL;

static void
fill(RunsortNode *parent, RunsortSortNode *child)
{
	GatherMergeState *state = castNode(GatherMergeState, parent->state);
	RunsortWorkers workers = {
		.queues = state->pei->reader,
		.streams = ((GatherNode *) parent)->streams,
		.count = state->nworkers_launched,
		.queue_size = RUNSORT_QUERY_QUEUE_SIZE,
		.desc = state->tupDesc,
	};

	if (parallel_leader_participation || workers.count == 0)
		runsort_intake_drain(&child->intake, child->sort);
	runsort_leader_gather(child->sort, &workers);
}

static bool
may_gather(const GatherMergeState *state, const RunsortSortNode *child)
{
	return state->ps.state->es_use_parallel_mode && state->tuples_needed < 0 &&
		   runsort_coverage_ask(RUNSORT_FOR_QUERY, child->obstacle, NULL, 0)
			   .taken;
}

static TupleTableSlot *
leader_fetch(PlanState *plan_state)
{
	GatherMergeState *state = castNode(GatherMergeState, plan_state);
	GatherNode *node = runsort_node_of(plan_state);
	RunsortSortNode *child = node->child;

	if (likely(state->initialized))
	{
		if (child->fill != NULL && plan_state->ps_ProjInfo == NULL)
			return ExecProcNode(outerPlanState(state));
		return node->base.core_fetch(plan_state);
	}

	/* The offer stands for as long as core keeps its parallel state. */
	if (state->pei == NULL)
		child->fill = may_gather(state, child) ? fill : NULL;
	if (child->fill != NULL)
		runsort_gather_launch(state, runsort_needs_to_text(&child->needs));
	return node->base.core_fetch(plan_state);
}

static const RunsortNodeMethods methods = {.fetch = leader_fetch};

void
runsort_gather_merge_attach(GatherMergeState *state)
{
	RunsortSortNode *child = runsort_sort_node_find(outerPlanState(state));
	int nworkers = castNode(GatherMerge, state->ps.plan)->num_workers;
	GatherNode *node;

	/* A Sort with random access might rewind, and ignore the next workers. */
	if (child == NULL || nworkers == 0 ||
		castNode(SortState, child->base.state)->randomAccess ||
		child->base.state->instrument != NULL)
		return;

	node = runsort_node_attach(&state->ps, &methods,
							   offsetof(GatherNode, streams) +
								   nworkers * sizeof(RunsortTupleStream));
	node->child = child;
	child->parent = &node->base;
}

RunsortSortNode *
runsort_gather_merge_sort(PlanState *state)
{
	RunsortNode *node = runsort_node_find(state);

	return node != NULL && node->methods == &methods &&
				   state->ps_ProjInfo == NULL ?
			   ((GatherNode *) node)->child :
			   NULL;
}

static TupleTableSlot *
worker_fetch(PlanState *state)
{
	RunsortSortNode *node = runsort_node_of(state);

	runsort_sort_node_sort(node);
	runsort_node_await_rescan(&node->base);
	runsort_tuple_stream_send(node->sort, queue_to_leader);
	return NULL;
}

void
runsort_gather_merge_attach_worker(QueryDesc *query)
{
	RunsortSortNode *node;

	/* A function's queries have other destinations. */
	if (!runsort_handshake_accept() || query->dest->mydest != DestTupleQueue)
		return;
	node = runsort_sort_node_find(query->planstate);
	if (node == NULL)
		return;

	Assert(queue_to_leader == NULL && node->obstacle == RUNSORT_NO_OBSTACLE);
	queue_to_leader = query->dest;
	node->needs = runsort_needs_from_text(runsort_handshake_terms());
	runsort_node_set_fetch(&node->base, worker_fetch);
}
