/*
 * gather_merge.c
 *	  A Gather Merge and the Sort under it, run as one parallel sort.
 *
 * Passing tuples through a queue and a heap one by one costs several times what
 * sorting them does.  So each worker sends its sorted rows in bulk, and they
 * become one more run of the leader's Sort.  To core's Gather Merge there are
 * then no workers to read, and the leader's Sort has every row.
 *
 * Core still owns the workers, and shuts them down.  It keeps the whole job if
 * there is a LIMIT to pass down, or EXPLAIN is counting each process's rows.
 */
#include "postgres.h"

#include "executor/execParallel.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"

#include "compat.h"
#include "executor/gather_merge.h"
#include "settings.h"
#include "tuple_stream.h"

/*
 * The workers' copy of the Sort has this width, which no planner would give.
 * One that has loaded another build does not know it, and sends tuples.
 */
#define SEND_IN_BULK (-1 - (int) (RUNSORT_BUILD_ID % PG_INT32_MAX))

typedef struct RunsortGather
{
	/* In the leader. */
	GatherMergeState *state;
	ExecProcNodeMtd core_fetch;
	bool active; /* fixed for as long as core keeps its parallel state */
	RunsortTupleStream *streams; /* one for each planned worker */

	/* In a worker. */
	QueryDesc *query;
} RunsortGather;

/* Serialize the plan for the workers, with our mark on it. */
static ParallelExecutorInfo *
init_marked_plan(GatherMergeState *state)
{
	GatherMerge *plan = (GatherMerge *) state->ps.plan;
	PlanState *child = outerPlanState(state);
	Plan *shared = child->plan;
	Sort *marked = palloc(sizeof(Sort));
	ParallelExecutorInfo *info;

	*marked = *castNode(Sort, shared);
	marked->plan.plan_width = SEND_IN_BULK;
	child->plan = &marked->plan;
	info = ExecInitParallelPlan(child, state->ps.state, plan->initParam,
								plan->num_workers, state->tuples_needed);
	child->plan = shared;
	return info;
}

/* Stands in for the first step of ExecGatherMerge(). */
static void
launch_workers(GatherMergeState *state)
{
	if (state->pei == NULL)
		state->pei = init_marked_plan(state);
	else
		ExecParallelReinitialize(outerPlanState(state), state->pei,
								 ((GatherMerge *) state->ps.plan)->initParam);

	LaunchParallelWorkers(state->pei->pcxt);
	runsort_count_workers(state->ps.state, state->pei->pcxt);
	ExecParallelCreateReaders(state->pei);

	state->nworkers_launched = state->pei->pcxt->nworkers_launched;
	state->nreaders = 0;
	state->need_to_scan_locally = true;
	state->initialized = true;
}

static TupleTableSlot *
leader_fetch(PlanState *plan_state)
{
	GatherMergeState *state = (GatherMergeState *) plan_state;
	RunsortSortNode *node = runsort_sort_node_of(outerPlanState(state));
	RunsortGather *gather = node->gather;

	if (likely(state->initialized))
	{
		if (gather->active && plan_state->ps_ProjInfo == NULL)
			return ExecProcNode(outerPlanState(state));
		return gather->core_fetch(plan_state);
	}

	if (state->pei == NULL)
		gather->active = runsort_enabled && node->left_to_core == NULL &&
						 plan_state->state->es_use_parallel_mode &&
						 state->tuples_needed < 0;
	if (gather->active)
		launch_workers(state);
	return gather->core_fetch(plan_state);
}

bool
runsort_gather_merge_is_active(const RunsortSortNode *node)
{
	return node->gather != NULL && node->gather->active;
}

void
runsort_gather_merge_fill(RunsortSortNode *node)
{
	GatherMergeState *state = node->gather->state;
	RunsortTupleStream *streams = node->gather->streams;
	int nstreams = 0;

	if (parallel_leader_participation || state->nworkers_launched == 0)
		runsort_intake_drain(&node->intake, node->sort);
	if (state->nworkers_launched > 0)
		runsort_sort_early(node->sort);

	for (int i = 0; i < state->nworkers_launched; i++)
	{
		TupleQueueReader *queue = state->pei->reader[i];
		TupleTableSlot *slot = state->gm_slots[i + 1];
		MinimalTuple tuple;

		while ((tuple = runsort_tuple_queue_next(queue)) != NULL &&
			   !runsort_tuple_stream_accept(&streams[nstreams], queue,
											RUNSORT_QUERY_QUEUE_SIZE, tuple))
		{
			slot_getallattrs(ExecStoreMinimalTuple(tuple, slot, false));
			runsort_put(node->sort, slot->tts_values, slot->tts_isnull);
		}
		ExecClearTuple(slot);
		nstreams += tuple != NULL;
	}

	for (int i = 0; i < nstreams; i++)
		runsort_receive(node->sort, &streams[i].stream);
}

void
runsort_gather_merge_attach(GatherMergeState *state)
{
	RunsortSortNode *node = runsort_sort_node_find(outerPlanState(state));
	int nworkers = ((GatherMerge *) state->ps.plan)->num_workers;

	/* A Sort with random access might rewind, and ignore the next workers. */
	if (node == NULL || node->gather != NULL || nworkers == 0 ||
		node->state->randomAccess || node->state->ss.ps.instrument != NULL)
		return;

	node->gather = palloc0(sizeof(RunsortGather));
	node->gather->state = state;
	node->gather->core_fetch = state->ps.ExecProcNodeReal;
	node->gather->streams = palloc(nworkers * sizeof(RunsortTupleStream));
	ExecSetExecProcNode(&state->ps, leader_fetch);
}

static TupleTableSlot *
worker_fetch(PlanState *state)
{
	RunsortSortNode *node = runsort_sort_node_of(state);

	runsort_sort_node_sort(node);
	runsort_tuple_stream_send(node->sort, node->gather->query->dest);
	return NULL;
}

void
runsort_gather_merge_attach_worker(QueryDesc *query)
{
	RunsortSortNode *node;

	if (query->planstate->plan->plan_width != SEND_IN_BULK)
		return;
	node = runsort_sort_node_find(query->planstate);
	if (node == NULL || node->left_to_core != NULL)
		return;

	node->gather = palloc0(sizeof(RunsortGather));
	node->gather->query = query;
	ExecSetExecProcNode(query->planstate, worker_fetch);
}
