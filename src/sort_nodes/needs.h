/*
 * needs.h
 *	  What a sorting node's parent needs of it, where that is less than all.
 */
#ifndef RUNSORT_SORT_NODES_NEEDS_H
#define RUNSORT_SORT_NODES_NEEDS_H

#include "nodes/execnodes.h"

#include "engine/options.h"

/* Zeros stand for every row, in order. */
typedef struct RunsortNeeds
{
	RunsortQuota quota; /* its "group_keys" also serve the marks */
	bool marked;		/* are the groups to be marked, and the quota met? */
	int unordered_keys; /* the last keys, whose order cannot be seen */
} RunsortNeeds;

/* Of a parent whose input comes, as it is, from this sort. */
extern RunsortNeeds runsort_needs_of(PlanState *parent, const Sort *sort);

/* Is an aggregate's result the same for its distinct values in any order? */
extern bool runsort_needs_no_order(const Aggref *aggref);

/* For the way to a parallel worker. */
extern char *runsort_needs_to_text(const RunsortNeeds *needs);
extern RunsortNeeds runsort_needs_from_text(const char *text);

#endif /* RUNSORT_SORT_NODES_NEEDS_H */
