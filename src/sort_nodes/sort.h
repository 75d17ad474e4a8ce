/*
 * sort.h
 *	  The Sort node, run by the engine.
 */
#ifndef RUNSORT_SORT_NODES_SORT_H
#define RUNSORT_SORT_NODES_SORT_H

#include "coverage.h"
#include "engine/block.h"
#include "hooks/node.h"
#include "sort_nodes/intake.h"
#include "sort_nodes/needs.h"

typedef enum RunsortSortPhase
{
	RUNSORT_SORT_IDLE,	   /* the engine holds no rows; core may */
	RUNSORT_SORT_READING,  /* the engine is returning rows */
	RUNSORT_SORT_RESCANNED /* it was, and the next fetch must start over */
} RunsortSortPhase;

/* What we keep for a SortState. */
typedef struct RunsortSortNode
{
	RunsortNode base;
	RunsortSortPhase phase;
	Runsort *sort; /* NULL until first needed, then reused */
	RunsortIntake intake;
	RunsortBlock block; /* for large sorts of narrow rows that are read once */
	int64 bound;		/* of the rows that it holds */
	RunsortNeeds needs;
	bool has_parents_needs;
	RunsortObstacle obstacle;
	RunsortHistoryLine history;
	SharedSortInfo *figures; /* this process's, for EXPLAIN */

	/*
	 * If set, the parent puts all the rows, with no bound, and relies on the
	 * engine to take them.
	 */
	void (*fill)(RunsortNode *parent, struct RunsortSortNode *node);
	RunsortNode *parent;
} RunsortSortNode;

extern void runsort_sort_node_attach(SortState *state);

/* NULL unless "state" is a Sort that was taken over. */
extern RunsortSortNode *runsort_sort_node_find(PlanState *state);

/* Have the engine sort the input now, for a caller that will read it there. */
extern void runsort_sort_node_sort(RunsortSortNode *node);

/* Is the last row fetched the engine's, and marked as the parent needs? */
static inline bool
runsort_sort_node_is_marking(const RunsortSortNode *node)
{
	return node->phase == RUNSORT_SORT_READING && node->needs.marked;
}

static inline RunsortRelation
runsort_sort_node_relation(const RunsortSortNode *node)
{
	return node->block.width > 0 ? *node->block.relation :
								   runsort_relation(node->sort);
}

#endif /* RUNSORT_SORT_NODES_SORT_H */
