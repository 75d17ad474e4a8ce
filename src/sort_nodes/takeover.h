/*
 * takeover.h
 *	  The types of plan node that we take over.
 */
#ifndef RUNSORT_SORT_NODES_TAKEOVER_H
#define RUNSORT_SORT_NODES_TAKEOVER_H

#include "executor/execdesc.h"

/* The visitors for runsort_executor_init(). */
extern void runsort_takeover_node(PlanState *state);
extern void runsort_takeover_query(QueryDesc *query);

#endif /* RUNSORT_SORT_NODES_TAKEOVER_H */
