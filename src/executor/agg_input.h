/*
 * agg_input.h
 *	  Sorting the input of an aggregate's transition state.
 */
#ifndef RUNSORT_AGG_INPUT_H
#define RUNSORT_AGG_INPUT_H

#include "executor/execExpr.h"
#include "executor/nodeAgg.h"

#include "engine/block.h"
#include "executor/matcher.h"
#include "history.h"

typedef struct RunsortAggInput RunsortAggInput;

/* The rows of the current group of one grouping set. */
typedef struct RunsortAggGroup
{
	RunsortAggInput *input;
	ExprContext *context; /* core's, which is shut down when the group ends */
	Runsort *sort;		  /* NULL until first needed, then reused */
	int64 rows;			  /* 0 unless the sort has begun and not ended */
	bool sorted;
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
	RunsortMatcher matcher; /* on all the keys */
	RunsortBlock block;		/* for reading a whole group */
};

/*
 * Make a transition state collect its rows in our sorts, and otherwise keep its
 * initial value.  The node's transition expressions must then be redirected.
 */
extern RunsortAggInput *runsort_agg_input_divert(AggState *state,
												 AggStatePerTrans trans,
												 RunsortHistoryLine *history);

/* "inputs" has, by transition number, each diverted state's input, or NULL. */
extern void runsort_agg_input_redirect(ExprState *expr,
									   RunsortAggInput *const *inputs);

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

#endif /* RUNSORT_AGG_INPUT_H */
