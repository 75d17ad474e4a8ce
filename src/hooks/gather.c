/*
 * gather.c
 *	  Launching a Gather Merge's workers for the leader's Sort to read.
 *
 * Device: the early launch.  Core would launch the workers and read their
 * queues in one call.  We launch them first, and tell it that there are none to
 * read.  It still owns them, and shuts them down.
 */
#include "postgres.h"

#include "executor/execParallel.h"
#include "executor/executor.h"
#include "executor/nodeSubplan.h"

#include "compat.h"
#include "hooks/gather.h"
#include "parallel/handshake.h"

static ParallelExecutorInfo *
share_plan(GatherMergeState *state, const char *terms)
{
	GatherMerge *plan = castNode(GatherMerge, state->ps.plan);
	EState *estate = state->ps.state;
	ParallelExecutorInfo *info;
	int level;

	/* An initPlan may have workers of its own, which must get no offer. */
	ExecSetParamPlanMulti(plan->initParam, GetPerTupleExprContext(estate));

	level = runsort_handshake_begin_offer(terms);
	info = ExecInitParallelPlan(outerPlanState(state), estate, plan->initParam,
								plan->num_workers, state->tuples_needed);
	runsort_handshake_end_offer(level);
	return info;
}

void
runsort_gather_launch(GatherMergeState *state, const char *terms)
{
	Assert(!state->initialized && !state->gm_initialized);
	if (state->pei == NULL)
		state->pei = share_plan(state, terms);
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
