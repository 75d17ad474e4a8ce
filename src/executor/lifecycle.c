/*
 * lifecycle.c
 *	  Hearing of the rescans and the end of a plan node that is not ours.
 *
 * Core picks a node's rescan and end functions by its tag, so we cannot replace
 * them.  But ExecReScan runs the callbacks of ps_ExprContext, which the sorting
 * nodes leave unused, and FreeExecutorState runs those of every ExprContext
 * that the EState knows.  We give the node one context for each purpose.
 */
#include "postgres.h"

#include "executor/executor.h"

#include "executor/lifecycle.h"

/* No expression is evaluated in our contexts, so a spare field can tag them. */
static const char owner_tag;

bool
runsort_lifecycle_is_vacant(PlanState *state, RunsortHistoryLine *history)
{
	if (state->ps_ExprContext == NULL)
		return true;

	if (runsort_lifecycle_find(state) == NULL)
		runsort_history_left_to_core(history,
									 "another extension has taken it over");
	return false;
}

void
runsort_lifecycle_attach(RunsortLifecycle *lifecycle, PlanState *state,
						 ExprContextCallbackFunction at_end)
{
	ExprContext *end_context = CreateExprContext(state->state);

	/* The copy shares the per-tuple memory, which neither uses. */
	lifecycle->rescan_context = *end_context;
	lifecycle->rescan_context.caseValue_datum = PointerGetDatum(&owner_tag);

	Assert(state->ps_ExprContext == NULL);
	state->ps_ExprContext = &lifecycle->rescan_context;

	RegisterExprContextCallback(end_context, at_end,
								PointerGetDatum(lifecycle));
}

void
runsort_lifecycle_await_rescan(RunsortLifecycle *lifecycle,
							   ExprContextCallbackFunction at_rescan)
{
	RegisterExprContextCallback(&lifecycle->rescan_context, at_rescan,
								PointerGetDatum(lifecycle));
}

RunsortLifecycle *
runsort_lifecycle_find(PlanState *state)
{
	ExprContext *context = state->ps_ExprContext;

	/* Another extension could be using the same device. */
	if (context == NULL ||
		context->caseValue_datum != PointerGetDatum(&owner_tag))
		return NULL;
	return (RunsortLifecycle *) context;
}
