/*
 * merge_join.h
 *	  Carrying a merge join's marks and restores to the engine.
 */
#ifndef RUNSORT_MERGE_JOIN_H
#define RUNSORT_MERGE_JOIN_H

#include "executor/sort_node.h"

/* "inner" is the join's inner child.  A second call does nothing. */
extern void runsort_merge_join_attach(MergeJoinState *join,
									  RunsortSortNode *inner);

#endif /* RUNSORT_MERGE_JOIN_H */
