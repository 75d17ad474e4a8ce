/*
 * output.h
 *	  The cursor over the sorted rows.
 */
#ifndef RUNSORT_ENGINE_OUTPUT_H
#define RUNSORT_ENGINE_OUTPUT_H

#include "engine/merge/merge.h"
#include "engine/runs/run_list.h"

typedef enum RunsortSource
{
	RUNSORT_FROM_MEMORY, /* one batch holds every row */
	RUNSORT_FROM_MERGE,	 /* the last merge, on the fly */
	RUNSORT_FROM_FRAMES, /* a tape that can be read in either direction */
} RunsortSource;

/* A place in the sorted rows. */
typedef struct RunsortPosition
{
	RunsortTape frame; /* if there are frames */
	Size returned;	   /* rows of the batch up to and with the current one */
	bool past_end;
} RunsortPosition;

typedef struct RunsortOutput
{
	RunsortRunList *list;
	const RunsortLayout *layout;
	RunsortSource source;
	RunsortBatch batch; /* the one that the current row is in */
	bool prefetching;
	RunsortPosition position;
	RunsortPosition mark;
	RunsortMerge merge;

	/* Of the tally, if there is one. */
	bool tallying;
	RunsortBatch first_batch; /* of the source */
	RunsortBatch untallied;	  /* the rest of its current batch */
	RunsortEntry *tallied;	  /* allocated when first needed */

	/* Of the frames, if there are any. */
	RunsortTape first_frame;
	RunsortTape next_frame;
	RunsortFrameHeader frame_header; /* the current one's */
	Size frame_space;				 /* the most bytes of rows in one */
} RunsortOutput;

/* Call it with every run closed, and in the order's context. */
extern void runsort_output_begin(RunsortOutput *output, RunsortRunList *list);

/* Before any row is read: have them tallied as they leave, or not after all. */
extern void runsort_output_tally(RunsortOutput *output, RunsortQuota quota,
								 bool thorough);
extern void runsort_output_forgo_tally(RunsortOutput *output);

/* These do what runsort.h says of their namesakes. */
extern bool runsort_output_get(RunsortOutput *output, bool forward,
							   Datum *values, bool *isnull);
extern MinimalTuple runsort_output_get_tuple(RunsortOutput *output,
											 bool forward);
extern int runsort_output_get_many(RunsortOutput *output, Datum *values,
								   bool *isnull, uint8 *relations, int most);
extern int64 runsort_output_skip(RunsortOutput *output, int64 rows);
extern void runsort_output_rescan(RunsortOutput *output);
extern void runsort_output_mark(RunsortOutput *output);
extern void runsort_output_restore(RunsortOutput *output);

/* Step over the next rows, at most so many, and none only at the end. */
extern RunsortBatch runsort_output_take(RunsortOutput *output, Size most);

#endif /* RUNSORT_ENGINE_OUTPUT_H */
