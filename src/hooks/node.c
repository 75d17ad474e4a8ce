/*
 * node.c
 *	  Attaching our state and methods to a plan node of any type.
 *
 * A PlanState has no field to spare, so a hash table leads from it to our
 * struct.  A node leaves the table when its query's memory is freed, which an
 * error does too.
 *
 * Core picks a node's rescan and end functions by its tag, so we cannot replace
 * them.  But ExecReScan() runs the callbacks of the node's ExprContext, and
 * FreeExecutorState() those of every ExprContext.  A callback runs only once,
 * so from its first rescan on, a node needs a second context to see its end.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/memutils.h"

#include "hooks/node.h"

#define FIRST_NODES 16

runsort_nodes_hash *runsort_nodes = NULL;

static void
at_free(void *arg)
{
	runsort_nodes_delete(runsort_nodes, ((RunsortNode *) arg)->state);
}

static void
at_end(Datum arg)
{
	RunsortNode *node = (RunsortNode *) DatumGetPointer(arg);

	/* The node's own context is the older, and so is shut down after this. */
	node->awaits_rescan = false;
	node->methods->end(node);
}

static void
at_rescan_or_end(Datum arg)
{
	RunsortNode *node = (RunsortNode *) DatumGetPointer(arg);
	EState *estate = node->state->state;

	if (!node->awaits_rescan)
		return;
	if (estate->es_finished)
	{
		at_end(arg);
		return;
	}

	if (!node->was_rescanned)
		RegisterExprContextCallback(CreateExprContext(estate), at_end, arg);
	node->was_rescanned = true;
	node->awaits_rescan = false;
	node->methods->rescan(node);
}

void *
runsort_node_attach(PlanState *state, const RunsortNodeMethods *methods,
					Size size)
{
	EState *estate = state->state;
	RunsortNode *node = MemoryContextAllocZero(estate->es_query_cxt, size);
	bool found;

	Assert(size >= sizeof(RunsortNode));
	node->state = state;
	node->methods = methods;
	node->core_fetch = state->ExecProcNodeReal;
	node->at_free = (MemoryContextCallback) {.func = at_free, .arg = node};

	if (runsort_nodes == NULL)
		runsort_nodes =
			runsort_nodes_create(TopMemoryContext, FIRST_NODES, NULL);
	runsort_nodes_insert(runsort_nodes, state, &found)->node = node;
	Assert(!found);
	MemoryContextRegisterResetCallback(estate->es_query_cxt, &node->at_free);

	if (methods->rescan != NULL && state->ps_ExprContext == NULL)
		ExecAssignExprContext(estate, state);
	if (methods->fetch != NULL)
		runsort_node_set_fetch(node, methods->fetch);
	return node;
}

void
runsort_node_set_fetch(RunsortNode *node, ExecProcNodeMtd fetch)
{
	ExecSetExecProcNode(node->state, fetch);
}

/* Not for the rescan method, as its context would never be shut down. */
void
runsort_node_await_rescan(RunsortNode *node)
{
	Assert(node->methods->rescan != NULL && node->methods->end != NULL);
	Assert(!node->awaits_rescan && !IsA(node->state, AggState));
	node->awaits_rescan = true;
	RegisterExprContextCallback(node->state->ps_ExprContext, at_rescan_or_end,
								PointerGetDatum(node));
}

RunsortNode *
runsort_node_find(const PlanState *state)
{
	RunsortNodeSlot *slot = runsort_nodes != NULL ?
								runsort_nodes_lookup(runsort_nodes, state) :
								NULL;

	return slot != NULL ? slot->node : NULL;
}
