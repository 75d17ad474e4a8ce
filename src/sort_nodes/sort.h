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

#endif /* RUNSORT_SORT_NODES_SORT_H */
