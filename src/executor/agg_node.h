/*
 * agg_node.h
 *	  The sorts inside an Agg node, run by the engine.
 */
#ifndef RUNSORT_AGG_NODE_H
#define RUNSORT_AGG_NODE_H

#include "nodes/execnodes.h"

/* Take over those of a node's aggregates that sort.  Call it once a node. */
extern void runsort_agg_node_attach(AggState *state);

#endif /* RUNSORT_AGG_NODE_H */
