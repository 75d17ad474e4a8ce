/*
 * input.h
 *	  Taking rows in, and making room for them.
 */
#ifndef RUNSORT_ENGINE_INPUT_H
#define RUNSORT_ENGINE_INPUT_H

#include "engine/runs/run_list.h"

/* The open run: the rows at the top of the arena that are not in the list. */
typedef struct RunsortInput
{
	RunsortRunList *list;
	Size bytes;
	int64 rows;
	Size widest;
	Size room;		 /* for rows and entries, before we must decide again */
	int64 trim_rows; /* a top-N sort trims the run at this many */
} RunsortInput;

extern void runsort_input_begin(RunsortInput *input, RunsortRunList *list);
extern void runsort_input_put(RunsortInput *input, const Datum *values,
							  const bool *isnull);
extern void runsort_input_put_many(RunsortInput *input, const Datum *values,
								   const bool *isnull, int count);
extern void runsort_input_put_tuple(RunsortInput *input, RunsortTuple tuple);

/* These may compare rows, so call them in the order's context. */
extern void runsort_input_close_run(RunsortInput *input);
extern void runsort_input_add_run(RunsortInput *input, RunsortRun run);

#endif /* RUNSORT_ENGINE_INPUT_H */
