/*
 * agg_node.c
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

#include "compat.h"
#include "executor/agg_input.h"
#include "executor/agg_node.h"
#include "executor/agg_ordered.h"
#include "executor/agg_ordered_set.h"

/* Phase 0 is for hashing, and phase 1 reads the node's input. */
#define FIRST_RESORTED_PHASE 2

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

/* Why core must do a transition state's sorts, or NULL. */
static const char *
obstacle(AggState *state, int transno)
{
	AggStatePerTrans trans = &state->pertrans[transno];

	/* Core's planner never puts an aggregate that sorts in such a node. */
	if (state->aggsplit != AGGSPLIT_SIMPLE || state->num_hashes > 0)
		return "it is partial or hashed";

	if (trans->transfn_fcinfo->flinfo != &trans->transfn)
		return "another extension has taken it over";

	if (runsort_agg_needs_sort(trans))
		return NULL;

	for (int i = 0; i < state->numaggs; i++)
	{
		if (state->peragg[i].transno == transno &&
			(trans->transfn_oid != F_ORDERED_SET_TRANSITION ||
			 trans->aggref->aggkind != AGGKIND_ORDERED_SET ||
			 stand_in(&state->peragg[i]) == NULL))
			return "it is an ordered-set aggregate other than a percentile or "
				   "mode";
	}
	return NULL;
}

static void
replace_final_function(AggStatePerAgg aggregate, RunsortAggInput *input)
{
	RunsortAggFinal *final = palloc(sizeof(RunsortAggFinal));

	final->input = input;
	final->original = aggregate->finalfn;
	aggregate->finalfn = (FmgrInfo) {.fn_addr = stand_in(aggregate),
									 .fn_extra = final,
									 .fn_mcxt = CurrentMemoryContext};

	/* Core only tests this OID, to see whether there is a function to call. */
	if (!OidIsValid(aggregate->finalfn_oid))
		aggregate->finalfn_oid = aggregate->aggref->aggfnoid;
}

void
runsort_agg_node_attach(AggState *state)
{
	const RunsortHistoryLine new_line = {.kind = "aggregate",
										 .role = GetUserId()};
	RunsortHistoryLine declined = new_line;
	RunsortHistoryLine *history = NULL;
	RunsortAggInput **inputs = NULL;

	if (state->numphases > FIRST_RESORTED_PHASE)
		runsort_history_left_to_core(
			&declined, "its grouping sets need the input in a second order");

	for (int transno = 0; transno < state->numtrans; transno++)
	{
		const char *reason;

		if (!sorts_input(&state->pertrans[transno]))
			continue;

		reason = obstacle(state, transno);
		if (reason != NULL)
		{
			runsort_history_left_to_core(&declined, reason);
			continue;
		}

		if (history == NULL)
		{
			history = palloc(sizeof(RunsortHistoryLine));
			*history = new_line;
			inputs = palloc0(state->numtrans * sizeof(RunsortAggInput *));
		}
		inputs[transno] =
			runsort_agg_input_divert(state, &state->pertrans[transno], history);
		for (int i = 0; i < state->numaggs; i++)
		{
			if (state->peragg[i].transno == transno)
				replace_final_function(&state->peragg[i], inputs[transno]);
		}
	}

	for (int i = 0; inputs != NULL && i < state->numphases; i++)
	{
		if (state->phases[i].evaltrans != NULL)
			runsort_agg_input_redirect(state->phases[i].evaltrans, inputs);
	}
}
