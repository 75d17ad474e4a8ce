/*
 * sort_node.h
 *	  The Sort node, run by the engine.
 */
#ifndef RUNSORT_SORT_NODE_H
#define RUNSORT_SORT_NODE_H

#include "engine/block.h"
#include "executor/intake.h"
#include "executor/lifecycle.h"
#include "history.h"

typedef enum RunsortSortPhase
{
	RUNSORT_SORT_IDLE,	   /* the engine holds no rows; core may */
	RUNSORT_SORT_READING,  /* the engine is returning rows */
	RUNSORT_SORT_RESCANNED /* it was, and the next fetch must start over */
} RunsortSortPhase;

/* What we keep for a SortState, in the query's memory. */
typedef struct RunsortSortNode
{
	RunsortLifecycle lifecycle;
	RunsortSortPhase phase;
	Runsort *sort; /* NULL until first needed, then reused */
	RunsortIntake intake;
	RunsortBlock block; /* set up for the first large sort that is read once */
	int64 bound;		/* of the rows that it holds */
	SortState *state;
	ExecProcNodeMtd core_fetch;
	const char *left_to_core; /* why the engine must not run, or NULL */
	RunsortHistoryLine history;
	SharedSortInfo *local_info; /* this process's figures for EXPLAIN */
	struct RunsortJoinProxy *join_proxy; /* if a merge join sets marks */
	struct RunsortGather *gather; /* if it may have a part in a parallel sort */
} RunsortSortNode;

/* Take a Sort over, unless that has been done. */
extern void runsort_sort_node_attach(SortState *state);

/* NULL unless "state" is a Sort that was taken over. */
extern RunsortSortNode *runsort_sort_node_find(PlanState *state);

/* The same without checks, for the paths that every row takes. */
static inline RunsortSortNode *
runsort_sort_node_of(PlanState *state)
{
	return (RunsortSortNode *) state->ps_ExprContext;
}

/* Have the engine sort the input now, for a caller that will read it there. */
extern void runsort_sort_node_sort(RunsortSortNode *node);

/* Stand-ins for ExecMarkPos and ExecRestrPos, which cannot reach the engine. */
extern void runsort_sort_node_mark(RunsortSortNode *node);
extern void runsort_sort_node_restore(RunsortSortNode *node);

#endif /* RUNSORT_SORT_NODE_H */
