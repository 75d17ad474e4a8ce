/*
 * worker_limit.h
 *	  Reaching the planner's hook when an index build may have no workers.
 */
#ifndef RUNSORT_HOOKS_WORKER_LIMIT_H
#define RUNSORT_HOOKS_WORKER_LIMIT_H

#include "nodes/pathnodes.h"

/* Call it before a command.  If it returns true, call the next afterwards. */
extern bool runsort_worker_limit_shadow(void);
extern void runsort_worker_limit_unshadow(void);

/* In the planner's hook: hold the build to the limit that the user has set. */
extern void runsort_worker_limit_apply(RelOptInfo *rel);

#endif /* RUNSORT_HOOKS_WORKER_LIMIT_H */
