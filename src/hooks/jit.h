/*
 * jit.h
 *	  Compiling a query's expressions after we have edited them.
 */
#ifndef RUNSORT_HOOKS_JIT_H
#define RUNSORT_HOOKS_JIT_H

#include "executor/execdesc.h"

/*
 * Call this before the executor starts.  If it returns a plan, the query will
 * start with nothing compiled.  Then resume, and pass each node to the last.
 */
extern PlannedStmt *runsort_jit_suspend(QueryDesc *query);
extern void runsort_jit_resume(QueryDesc *query, PlannedStmt *original);
extern void runsort_jit_compile_node(PlanState *state);

#endif /* RUNSORT_HOOKS_JIT_H */
