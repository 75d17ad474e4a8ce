/*
 * sort_explain.h
 *	  The engine's figures in EXPLAIN ANALYZE.
 */
#ifndef RUNSORT_SORT_EXPLAIN_H
#define RUNSORT_SORT_EXPLAIN_H

#include "executor/sort_node.h"

extern void runsort_sort_explain_init(void);

/* As in core, EXPLAIN shows the latest sort of a node that was rescanned. */
extern void runsort_sort_explain_record(RunsortSortNode *node,
										const RunsortStats *stats);

/* Withdraw the figures, because core is about to have later ones. */
extern void runsort_sort_explain_forget(RunsortSortNode *node);

/* A sort's method and space, as EXPLAIN can print them. */
extern TuplesortInstrumentation
runsort_sort_explain_figures(const RunsortStats *stats);

#endif /* RUNSORT_SORT_EXPLAIN_H */
