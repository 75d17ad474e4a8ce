/*
 * parents.h
 *	  The nodes that read a sort by groups.
 */
#ifndef RUNSORT_SORT_NODES_PARENTS_H
#define RUNSORT_SORT_NODES_PARENTS_H

#include "nodes/execnodes.h"

/* For a Unique, Group, Agg or WindowAgg, after the nodes below it. */
extern void runsort_parent_attach(PlanState *parent);

#endif /* RUNSORT_SORT_NODES_PARENTS_H */
