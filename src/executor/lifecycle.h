/*
 * lifecycle.h
 *	  Hearing of the rescans and the end of a plan node that is not ours.
 */
#ifndef RUNSORT_LIFECYCLE_H
#define RUNSORT_LIFECYCLE_H

#include "nodes/execnodes.h"

#include "history.h"

/*
 * The first member of the struct that we keep for a node.  The node's
 * ps_ExprContext points to it, which is also how we find that struct.
 */
typedef struct RunsortLifecycle
{
	ExprContext rescan_context;
} RunsortLifecycle;

/* May we attach?  If another extension has the node, "history" will say so. */
extern bool runsort_lifecycle_is_vacant(PlanState *state,
										RunsortHistoryLine *history);

/*
 * The node must be vacant.  The callbacks get "lifecycle" as their argument.
 * "at_end" runs after the node and its children have ended, and not at all
 * after an error.
 */
extern void runsort_lifecycle_attach(RunsortLifecycle *lifecycle,
									 PlanState *state,
									 ExprContextCallbackFunction at_end);

/*
 * Call "at_rescan" once, in the node's next ExecReScan, ahead of core's own
 * rescan function.  It must not ask to be called again.
 */
extern void
runsort_lifecycle_await_rescan(RunsortLifecycle *lifecycle,
							   ExprContextCallbackFunction at_rescan);

/* What was attached to a node of a type that has no ExprContext, or NULL. */
extern RunsortLifecycle *runsort_lifecycle_find(PlanState *state);

#endif /* RUNSORT_LIFECYCLE_H */
