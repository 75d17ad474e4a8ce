/*
 * agg.c
 *	  The sorts inside an Agg node, run by the engine.
 *
 * Core still runs the node: its groups, grouping sets, filters and rescans.
 * For each transition state that would sort, we replace two calls.  That of the
 * transition collects the rows (agg_input.c), and that of the final function
 * reads them in order (agg_ordered.c, agg_ordered_set.c).
 * Only this execution's state changes, and the catalogs know nothing of it.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"

#include "coverage.h"
#include "hooks/node.h"
#include "sort_nodes/agg.h"
#include "sort_nodes/agg_input.h"
#include "sort_nodes/agg_ordered.h"
#include "sort_nodes/agg_ordered_set.h"

/* Phase 0 is for hashing, and phase 1 reads the node's input. */
#define FIRST_RESORTED_PHASE 2

/* What we keep for an AggState. */
typedef struct AggNode
{
	RunsortNode base;
	RunsortHistoryLine history;
	RunsortAggInput *inputs[FLEXIBLE_ARRAY_MEMBER]; /* NULL for core's states */
} AggNode;

static bool
sorts_input(AggStatePerTrans trans)
{
	return runsort_agg_needs_sort(trans) ||
		   trans->transfn_oid == F_ORDERED_SET_TRANSITION ||
		   trans->transfn_oid == F_ORDERED_SET_TRANSITION_MULTI;
}

/* Our stand-in for an aggregate's final function, or NULL. */
static PGFunction
stand_in(AggStatePerAgg aggregate)
{
	Aggref *aggref = aggregate->aggref;

	if (aggref->aggkind == AGGKIND_NORMAL)
		return runsort_agg_ordered_final;
	if (aggref->aggkind != AGGKIND_ORDERED_SET ||
		list_length(aggref->args) != 1)
		return NULL;
	return runsort_agg_ordered_set_final(
		aggregate->finalfn_oid,
		exprType((Node *) linitial_node(TargetEntry, aggref->args)->expr));
}

static RunsortObstacle
obstacle(AggState *state, int transno)
{
	AggStatePerTrans trans = &state->pertrans[transno];

	/* Core's planner never puts an aggregate that sorts in such a node. */
	if (state->aggsplit != AGGSPLIT_SIMPLE || state->num_hashes > 0)
		return RUNSORT_PARTIAL_AGGREGATE;

	if (trans->transfn_fcinfo->flinfo != &trans->transfn)
		return RUNSORT_TAKEN_BY_OTHERS;

	if (runsort_agg_needs_sort(trans))
		return RUNSORT_NO_OBSTACLE;

	for (int i = 0; i < state->numaggs; i++)
	{
		if (state->peragg[i].transno == transno &&
			(trans->transfn_oid != F_ORDERED_SET_TRANSITION ||
			 trans->aggref->aggkind != AGGKIND_ORDERED_SET ||
			 stand_in(&state->peragg[i]) == NULL))
			return RUNSORT_UNKNOWN_ORDERED_SET;
	}
	return RUNSORT_NO_OBSTACLE;
}

static void
replace_final_function(AggStatePerAgg aggregate, RunsortAggInput *input)
{
	RunsortAggFinal *final = palloc(sizeof(RunsortAggFinal));

	final->input = input;
	final->original = aggregate->finalfn;
	runsort_aggregate_replace_final(aggregate, stand_in(aggregate), final);
}

static RunsortAggSink *
find_sink(void *arg, int transno, int setno)
{
	RunsortAggInput *input = ((AggNode *) arg)->inputs[transno];

	return input != NULL ? &input->groups[setno].sink : NULL;
}

static bool
has_sorts(AggState *state)
{
	for (int transno = 0; transno < state->numtrans; transno++)
	{
		if (sorts_input(&state->pertrans[transno]))
			return true;
	}
	return state->numphases > FIRST_RESORTED_PHASE;
}

/* Core's own fetch does, once the functions that it calls are ours. */
static const RunsortNodeMethods methods = {0};

void
runsort_agg_attach(AggState *state)
{
	RunsortHistoryLine declined = {.kind = "aggregate", .role = GetUserId()};
	bool any_taken = false;
	AggNode *node;

	if (!has_sorts(state))
		return;
	node = runsort_node_attach(&state->ss.ps, &methods,
							   offsetof(AggNode, inputs) +
								   state->numtrans * sizeof(RunsortAggInput *));
	node->history = declined;

	if (state->numphases > FIRST_RESORTED_PHASE)
		(void) runsort_coverage_admit(RUNSORT_FOR_QUERY,
									  RUNSORT_LATER_GROUPING_ORDER, &declined);

	for (int transno = 0; transno < state->numtrans; transno++)
	{
		AggStatePerTrans trans = &state->pertrans[transno];

		if (!sorts_input(trans) ||
			!runsort_coverage_admit(RUNSORT_FOR_QUERY, obstacle(state, transno),
									&declined))
			continue;
		node->inputs[transno] =
			runsort_agg_input_create(state, trans, &node->history);
		any_taken = true;
	}
	if (!any_taken)
		return;

	for (int i = 0; i < state->numaggs; i++)
	{
		RunsortAggInput *input = node->inputs[state->peragg[i].transno];

		if (input != NULL)
			replace_final_function(&state->peragg[i], input);
	}
	runsort_aggregate_divert(state, find_sink, node);
}
