/*
 * agg.h
 *	  The sorts inside an Agg node, run by the engine.
 */
#ifndef RUNSORT_SORT_NODES_AGG_H
#define RUNSORT_SORT_NODES_AGG_H

#include "nodes/execnodes.h"

/* Take over those of a node's aggregates that sort. */
extern void runsort_agg_attach(AggState *state);

#endif /* RUNSORT_SORT_NODES_AGG_H */
