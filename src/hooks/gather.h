/*
 * gather.h
 *	  Launching a Gather Merge's workers for the leader's Sort to read.
 */
#ifndef RUNSORT_HOOKS_GATHER_H
#define RUNSORT_HOOKS_GATHER_H

#include "nodes/execnodes.h"

/*
 * Stands in for the first step of ExecGatherMerge().  The queues are then in
 * state->pei->reader, and core takes every row from the leader's child.
 */
extern void runsort_gather_launch(GatherMergeState *state, const char *terms);

#endif /* RUNSORT_HOOKS_GATHER_H */
