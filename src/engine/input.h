/*
 * input.h
 *	  Taking rows in, and making room for them.
 */
#ifndef RUNSORT_ENGINE_INPUT_H
#define RUNSORT_ENGINE_INPUT_H

#include "engine/runs/trimming.h"

typedef struct RunsortInput
{
	RunsortRunList *list;
	RunsortRun open; /* the rows at the top of the arena, not yet in the list */
	Size room;		 /* for rows and entries, before we must decide again */
	RunsortTrimming trimming;
} RunsortInput;

extern void runsort_input_begin(RunsortInput *input, RunsortRunList *list);
extern void runsort_input_end(RunsortInput *input);
extern void runsort_input_put(RunsortInput *input, const Datum *values,
							  const bool *isnull);
extern void runsort_input_put_many(RunsortInput *input, const Datum *values,
								   const bool *isnull, int count);
extern void runsort_input_put_tuples(RunsortInput *input,
									 const RunsortTuple *tuples, int count);

/* These may compare rows, so call them in the order's context. */
extern void runsort_input_close_run(RunsortInput *input);
extern void runsort_input_add_run(RunsortInput *input, RunsortRun run);

#endif /* RUNSORT_ENGINE_INPUT_H */
