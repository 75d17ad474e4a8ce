/*
 * agg_ordered.h
 *	  Finishing an aggregate that has DISTINCT or ORDER BY.
 */
#ifndef RUNSORT_SORT_NODES_AGG_ORDERED_H
#define RUNSORT_SORT_NODES_AGG_ORDERED_H

#include "fmgr.h"

/* Stands in for the final function.  Its fn_extra is a RunsortAggFinal. */
extern Datum runsort_agg_ordered_final(PG_FUNCTION_ARGS);

#endif /* RUNSORT_SORT_NODES_AGG_ORDERED_H */
