/*
 * agg_ordered_set.h
 *	  Finishing percentile_cont, percentile_disc and mode.
 */
#ifndef RUNSORT_SORT_NODES_AGG_ORDERED_SET_H
#define RUNSORT_SORT_NODES_AGG_ORDERED_SET_H

#include "fmgr.h"

/*
 * Our stand-in for a final function of core's over values of a type, or NULL.
 * Its fn_extra must be a RunsortAggFinal.
 */
extern PGFunction runsort_agg_ordered_set_final(Oid original, Oid type);

#endif /* RUNSORT_SORT_NODES_AGG_ORDERED_SET_H */
