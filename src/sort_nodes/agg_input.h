/*
 * agg_input.h
 *	  Sorting the input of an aggregate's transition state.
 */
#ifndef RUNSORT_SORT_NODES_AGG_INPUT_H
#define RUNSORT_SORT_NODES_AGG_INPUT_H

#include "engine/block.h"
#include "hooks/aggregate.h"
#include "stats/history.h"

typedef struct RunsortAggInput RunsortAggInput;

/* The rows of the current group of one grouping set. */
typedef struct RunsortAggGroup
{
	RunsortAggSink sink;
	RunsortAggInput *input;
	ExprContext *context; /* core's, which is shut down when the group ends */
	Runsort *sort;		  /* NULL until first needed, then reused */
	int64 rows;			  /* 0 unless the sort has begun and not ended */
	bool sorted;

	/* Lone values passed by value wait here, to be put together. */
	int nwaiting;
	Datum values[RUNSORT_BLOCK_ROWS];
	bool isnull[RUNSORT_BLOCK_ROWS];
} RunsortAggGroup;

/* What we keep for a transition state, in the query's memory. */
struct RunsortAggInput
{
	AggState *state;
	AggStatePerTrans trans;
	RunsortHistoryLine *history; /* the plan node's */
	RunsortAggGroup *groups;	 /* one for each grouping set */

	/* Set up with the first sort. */
	TupleDesc desc;
	RunsortKeyDef *keys;
	int nkeys;
	RunsortBlock block; /* for reading a whole group */
};

extern RunsortAggInput *runsort_agg_input_create(AggState *state,
												 AggStatePerTrans trans,
												 RunsortHistoryLine *history);

/*
 * For final functions: the current group, sorted and at its start, or NULL if
 * it has no rows.
 */
extern RunsortAggGroup *runsort_agg_input_read(RunsortAggInput *input);

/* Drop the group's rows now, rather than when the next group starts. */
extern void runsort_agg_input_discard(RunsortAggGroup *group);

/* What a final function of ours finds in its fn_extra. */
typedef struct RunsortAggFinal
{
	RunsortAggInput *input;
	FmgrInfo original; /* fn_oid is invalid if the aggregate has none */
} RunsortAggFinal;

#endif /* RUNSORT_SORT_NODES_AGG_INPUT_H */
