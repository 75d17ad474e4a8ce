/*
 * state.h
 *	  The state of one sort, and the calls between the engine's phases.
 *
 * All bulk memory is one allocation, the arena.  Rows fill it from the bottom,
 * in the order they come.  Above them is always room for an entry per row and
 * some scratch space.  Runs are cut from the rows like frames of a stack, and
 * it is the topmost that goes to tape when room is needed.  When the input
 * ends, what is free becomes the merge pool.
 *
 * The arena may move as it grows, so until then everything in it is known by
 * its offset.
 */
#ifndef RUNSORT_STATE_H
#define RUNSORT_STATE_H

#include "nodes/pg_list.h"

#include "engine/cost.h"
#include "engine/cutoff.h"
#include "engine/merge.h"

#define RUNSORT_HUGE_PAGE ((Size) 2 << 20)

typedef enum RunsortSource
{
	RUNSORT_FROM_MEMORY, /* one batch holds every row */
	RUNSORT_FROM_MERGE,	 /* the last merge, on the fly */
	RUNSORT_FROM_FRAMES, /* a tape that can be read in either direction */
} RunsortSource;

/* For random access, rows are written in frames that each start with this. */
typedef struct RunsortFrameHeader
{
	RunsortTapePlace previous;
	uint32 previous_size;
	uint32 size; /* of the rows, which are whole */
} RunsortFrameHeader;

/* The most rows' bytes in a frame, unless it holds a single row. */
#define RUNSORT_FRAME_SIZE(sort) \
	(Min((sort)->budget.write_buffer, 2 * BLCKSZ) - sizeof(RunsortFrameHeader))

/* Writes rows to a new tape. */
typedef struct RunsortRowWriter
{
	Runsort *sort;
	RunsortFile *file;
	bool framed;
	Size buffered;
	RunsortFrameHeader next_header;
} RunsortRowWriter;

/* A place in the sorted rows. */
typedef struct RunsortPosition
{
	RunsortTape frame; /* if there are frames */
	Size returned;	   /* rows of the batch up to and with the current one */
	bool past_end;
} RunsortPosition;

struct Runsort
{
	RunsortOrder order;
	int nkeys;			   /* with those that only merges may need */
	MemoryContext context; /* all that the sort owns */
	Size fixed_overhead;

	/* Of the current sort. */
	RunsortOptions options;
	RunsortBudget budget;
	RunsortStats stats;
	ResourceOwner owner;
	instr_time start_time;

	char *arena;
	Size arena_size;
	Size arena_used;		/* the most, in this sort */
	Size arena_touched;		/* how far its pages are known to be present */
	int64 huge_page_credit; /* microseconds saved; negative once given up */
	Size top;				/* the end of the rows */
	int64 closed_rows;		/* in memory, in runs other than the open one */
	double closed_size;		/* of every closed run, with entries */

	/* The run that rows are being added to.  It ends at "top". */
	Size open_start;
	int64 open_rows;
	Size open_widest;
	Size run_size;
	Size room; /* for rows and entries, before input.c must decide again */
	int64 trim_rows; /* a top-N sort trims the open run at this many */
	RunsortCutoff cutoff;

	/* The closed runs, in the order of their input. */
	RunsortRun *runs;
	int nruns;
	int runs_allocated;
	bool residents_sorted; /* do their entries lie above the rows? */
	RunsortFile *file;	   /* NULL until something is written */
	List *streams;		   /* the files that stand for those received */
	char *write_buffer;

	/* Output. */
	RunsortSource source;
	RunsortBatch batch;
	RunsortPosition position;
	RunsortPosition mark;
	RunsortMerge merge;
	RunsortTape first_frame;
	RunsortTape next_frame;
	RunsortFrameHeader frame_header;
	Size frame_space; /* the most bytes of rows in a frame */
};

/* runsort.c */
extern void runsort_log_phase(const Runsort *sort, const char *format, ...)
	pg_attribute_printf(2, 3);
extern void runsort_add_time(Runsort *sort, instr_time start);

#define runsort_trace(sort, ...) \
	do \
	{ \
		if (unlikely((sort)->options.trace)) \
			runsort_log_phase(sort, __VA_ARGS__); \
	} while (0)

/* arena.c */
extern Size runsort_arena_capacity(Size arena_size);
extern Size runsort_arena_limit(const Runsort *sort);
extern bool runsort_arena_grow(Runsort *sort, Size size);
extern void runsort_arena_shrink(Runsort *sort, const char *end);
extern void runsort_arena_replace(Runsort *sort, Size size);
extern void runsort_arena_touch(Runsort *sort, char *start, const char *end);
extern void runsort_arena_note_use(Runsort *sort, const void *end);
extern void runsort_arena_release(Runsort *sort, Size keep);

/* input.c */
extern void runsort_input_begin(Runsort *sort);

/* runs.c */
extern RunsortRun runsort_runs_open(const Runsort *sort);
extern void runsort_runs_append(Runsort *sort, RunsortRun run);
extern void runsort_runs_close_open(Runsort *sort);
extern void runsort_runs_coalesce(Runsort *sort, Size run_size);
extern void runsort_runs_spill(Runsort *sort, Size keep);
extern RunsortBatch runsort_runs_sort(Runsort *sort, RunsortRun *run,
									  RunsortEntry *entries, Size from,
									  Size to);

/* row_writer.c */
extern RunsortFile *runsort_row_writer_file(Runsort *sort);
extern RunsortRowWriter
runsort_row_writer_begin(Runsort *sort, RunsortFile *file, bool framed);
extern void runsort_row_writer_add(RunsortRowWriter *writer,
								   RunsortBatch batch);
extern RunsortTape runsort_row_writer_end(RunsortRowWriter *writer);

/* passes.c */
extern void runsort_passes_shorten_list(Runsort *sort);
extern char *runsort_passes_sort_residents(Runsort *sort);
extern void runsort_passes_sort_early(Runsort *sort);
extern void runsort_passes_begin_last(Runsort *sort);
extern bool runsort_passes_next_batch(Runsort *sort, RunsortBatch *batch);

/* output.c */
extern void runsort_output_begin(Runsort *sort);
extern RunsortBatch runsort_output_take(Runsort *sort, Size most);

static inline bool
runsort_is_bounded(const Runsort *sort)
{
	return sort->options.bound != RUNSORT_NO_BOUND;
}

/* How many of so many sorted rows the caller may want. */
static inline int64
runsort_rows_wanted(const Runsort *sort, int64 rows)
{
	return runsort_is_bounded(sort) ? Min(rows, sort->options.bound) : rows;
}

/* The memory that rows and their entries take. */
static inline Size
runsort_size_with_entries(Size bytes, int64 rows)
{
	return bytes + rows * sizeof(RunsortEntry);
}

/* The free part of the arena starts here. */
static inline RunsortEntry *
runsort_arena_above_rows(const Runsort *sort)
{
	return (RunsortEntry *) (sort->arena + MAXALIGN(sort->top));
}

#endif /* RUNSORT_STATE_H */
