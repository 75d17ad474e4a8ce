/*
 * executor.h
 *	  The executor's hooks.
 */
#ifndef RUNSORT_HOOKS_EXECUTOR_H
#define RUNSORT_HOOKS_EXECUTOR_H

#include "executor/execdesc.h"

/*
 * When a query starts, "visit_node" gets each node that has nothing attached,
 * children first, and then "visit_query" gets the query.  Both run in the
 * query's memory context.
 */
extern void runsort_executor_init(void (*visit_node)(PlanState *state),
								  void (*visit_query)(QueryDesc *query));

#endif /* RUNSORT_HOOKS_EXECUTOR_H */
