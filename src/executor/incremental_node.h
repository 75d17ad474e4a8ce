/*
 * incremental_node.h
 *	  The Incremental Sort node, run by the engine.
 */
#ifndef RUNSORT_INCREMENTAL_NODE_H
#define RUNSORT_INCREMENTAL_NODE_H

#include "nodes/execnodes.h"

/* Take an Incremental Sort over, unless that has been done. */
extern void runsort_incremental_node_attach(IncrementalSortState *state);

#endif /* RUNSORT_INCREMENTAL_NODE_H */
