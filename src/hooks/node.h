/*
 * node.h
 *	  Attaching our state and methods to a plan node of any type.
 */
#ifndef RUNSORT_HOOKS_NODE_H
#define RUNSORT_HOOKS_NODE_H

#include "nodes/execnodes.h"

#include "compat.h"

typedef struct RunsortNode RunsortNode;

/* Any of these may be NULL. */
typedef struct RunsortNodeMethods
{
	/* Replaces the node's own.  It finds our state with runsort_node_of(). */
	ExecProcNodeMtd fetch;

	/*
	 * Runs at the first rescan after runsort_node_await_rescan(), ahead of
	 * core's.  It needs an "end" method too.  An Agg node cannot have one, as
	 * the end of each group looks the same: use its groups' own contexts.
	 */
	void (*rescan)(RunsortNode *node);

	/*
	 * Runs after the node and its children have ended, if it has ever awaited a
	 * rescan.  It does not run after errors.
	 */
	void (*end)(RunsortNode *node);

	/* For a merge join, given runsort_marks_redirect(). */
	void (*mark)(RunsortNode *node);
	void (*restore)(RunsortNode *node);

	/* Adds to EXPLAIN ANALYZE, where the server has a hook for that. */
	void (*explain)(RunsortNode *node, ExplainState *es);
} RunsortNodeMethods;

/* The first member of the struct that we keep for a node. */
struct RunsortNode
{
	PlanState *state;
	const RunsortNodeMethods *methods;
	ExecProcNodeMtd core_fetch;
	bool awaits_rescan;
	bool was_rescanned;
	MemoryContextCallback at_free;
};

/* Returns a zeroed struct of that size, which lasts as long as the query. */
extern void *runsort_node_attach(PlanState *state,
								 const RunsortNodeMethods *methods, Size size);
extern void runsort_node_set_fetch(RunsortNode *node, ExecProcNodeMtd fetch);
extern void runsort_node_await_rescan(RunsortNode *node);

/* NULL if nothing is attached. */
extern RunsortNode *runsort_node_find(const PlanState *state);

/* Every attached node of this process.  It is here only to be inlined. */
typedef struct RunsortNodeSlot
{
	const PlanState *state;
	RunsortNode *node;
	char status;
} RunsortNodeSlot;

#define SH_PREFIX runsort_nodes
#define SH_ELEMENT_TYPE RunsortNodeSlot
#define SH_KEY_TYPE const PlanState *
#define SH_KEY state
#define SH_HASH_KEY(table, key) \
	((uint32) ((uint64) (uintptr_t) (key) * UINT64CONST(0x9E3779B97F4A7C15) >> \
			   32))
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

extern runsort_nodes_hash *runsort_nodes;

/* What is known to be attached, for the paths that every row takes. */
static inline void *
runsort_node_of(const PlanState *state)
{
	RunsortNodeSlot *slot = runsort_nodes_lookup(runsort_nodes, state);

	Assert(slot != NULL);
	return slot->node;
}

/* Set the direction in which the node's input is read.  Returns the old one. */
static inline ScanDirection
runsort_node_set_direction(RunsortNode *node, ScanDirection direction)
{
	EState *estate = node->state->state;
	ScanDirection previous = estate->es_direction;

	estate->es_direction = direction;
	return previous;
}

/* The memory that lasts as long as the node. */
static inline MemoryContext
runsort_node_memory(const RunsortNode *node)
{
	return node->state->state->es_query_cxt;
}

#endif /* RUNSORT_HOOKS_NODE_H */
