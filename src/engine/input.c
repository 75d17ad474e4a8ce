/*
 * input.c
 *	  Taking rows in, and making room for them.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "engine/input.h"
#include "engine/merge/extra_passes.h"
#include "engine/row/columnwise.h"
#include "engine/runs/residents.h"

/* Trimming costs less per row with more rows, up to about this many. */
#define GOOD_TRIM_ROWS 2048

/* Trimming a full run must free this part of it, or it is better written. */
#define MIN_TRIM_SHARE 8

/* Fewer rows than this do not show what size is usual. */
#define MIN_ROWS_FOR_MEAN 8

void
runsort_input_begin(RunsortInput *input, RunsortRunList *list)
{
	int64 bound = list->job->options.bound;

	*input = (RunsortInput) {.list = list, .trim_rows = PG_INT64_MAX};
	if (runsort_is_bounded(list->job) && bound < PG_INT64_MAX / 4)
		input->trim_rows = 2 * bound + 2;
}

/* The open run, as it would be if closed now. */
static RunsortRun
open_run(const RunsortInput *input)
{
	return (RunsortRun) {
		.kind = RUNSORT_RUN_IN_MEMORY,
		.rows = input->rows,
		.bytes = input->bytes,
		.widest = input->widest,
		.in.memory.offset = input->list->arena->top - input->bytes,
	};
}

/* Add a run to the list.  The open run must be empty. */
void
runsort_input_add_run(RunsortInput *input, RunsortRun run)
{
	Assert(input->rows == 0);
	runsort_run_list_append(input->list, run);
	if (runsort_run_list_is_full(input->list))
		runsort_extra_passes_shorten_list(input->list);
}

void
runsort_input_close_run(RunsortInput *input)
{
	RunsortRun run = open_run(input);

	input->bytes = 0;
	input->rows = 0;
	input->widest = 0;
	input->room = 0;
	if (run.rows > 0)
		runsort_input_add_run(input, run);
}

/* Keep only the best "bound" rows of the open run, in the order they came. */
static void
trim_open_run(RunsortInput *input)
{
	RunsortRunList *list = input->list;
	RunsortArena *arena = list->arena;
	Size bound = list->job->options.bound;
	RunsortRun run = open_run(input);
	RunsortBatch batch;

	Assert(bound > 0 && bound < (Size) run.rows);
	batch = runsort_resident_sort(list, &run, runsort_arena_above_rows(arena),
								  bound - 1, bound);
	runsort_cutoff_lower(&list->cutoff, list->own_order,
						 runsort_batch_row(&batch, batch.entries[bound - 1]),
						 list->job->context);

	runsort_kernel_sort_by_ref(batch.entries, bound, batch.ref_mask,
							   (RunsortScratch) {NULL});

	runsort_arena_truncate(arena, run.in.memory.offset);
	for (Size i = 0; i < bound; i++)
	{
		const char *row = runsort_batch_row(&batch, batch.entries[i]);
		Size size = runsort_row_size(&list->own_order->layout, row);

		CHECK_FOR_INTERRUPTS();
		memmove(arena->base + arena->top, row, size);
		runsort_arena_extend(arena, size);
	}
	input->bytes = arena->top - run.in.memory.offset;
	input->rows = (int64) bound;

	/* Only input that keeps beating the cutoff gets here often. */
	if (input->trim_rows - input->rows < GOOD_TRIM_ROWS &&
		input->trim_rows < list->job->stats.rows / 4)
		input->trim_rows *= 2;
}

/*
 * The size of all the input, with entries.  The planner's estimate holds until
 * it is exceeded; from then on, suppose that half is still to come.
 */
static double
expected_size(const RunsortRunList *list)
{
	double rows = (double) list->job->stats.rows;
	double expected = list->job->options.expected_rows;

	return list->total_size * (expected >= rows ? expected / rows : 2);
}

static Size
mean_row_size(const RunsortInput *input)
{
	const RunsortRunList *list = input->list;

	return (Size) ((list->total_size + (double) input->bytes) /
				   (double) list->job->stats.rows);
}

/* Close the open run.  If memory is short, leave room for a whole new one. */
static void
start_new_run(RunsortInput *input, bool memory_full, Size needed)
{
	RunsortRunList *list = input->list;
	Size capacity = runsort_arena_capacity(runsort_arena_limit(list->arena));

	runsort_input_close_run(input);
	if (!memory_full && !runsort_run_list_has_spilled(list))
		return;
	list->run_size = runsort_budget_run_size(
		&list->job->options, &list->job->budget, expected_size(list));
	needed = Max(needed, list->run_size);
	runsort_residents_spill(list, capacity - Min(needed, capacity));
}

/* Make room for a row and its entry, "needed" bytes in all. */
static pg_noinline void
make_room(RunsortInput *input, Size needed)
{
	RunsortRunList *list = input->list;
	RunsortArena *arena = list->arena;
	MemoryContext caller_context =
		MemoryContextSwitchTo(list->own_order->call_context);

	if (input->rows >= input->trim_rows)
		trim_open_run(input);
	if (list->job->stats.rows >= MIN_ROWS_FOR_MEAN)
		runsort_budget_allow_rows(&list->job->options, &list->job->budget,
								  mean_row_size(input));

	for (;;)
	{
		Size capacity = runsort_arena_capacity(arena->size);
		Size used = runsort_size_with_entries(arena->top, list->resident_rows +
															  input->rows);
		Size open_size = runsort_size_with_entries(input->bytes, input->rows);
		bool memory_full = used + needed > capacity;
		bool run_full = open_size > 0 && open_size + needed > list->run_size;

		if (!memory_full && !run_full)
		{
			input->room =
				Min(capacity - used, Max(list->run_size - open_size, needed));
			break;
		}
		if (memory_full && runsort_arena_grow(arena, arena->size + needed))
			continue;

		if (used == 0)
			runsort_arena_replace(arena, needed + needed / 16 + BLCKSZ);
		else if (runsort_is_bounded(list->job) &&
				 input->rows - input->rows / MIN_TRIM_SHARE >
					 list->job->options.bound)
			trim_open_run(input);
		else
			start_new_run(input, memory_full, needed);
	}
	MemoryContextSwitchTo(caller_context);
}

static inline void
note_rows(RunsortInput *input, RunsortArena *arena, RunsortRowsFormed formed)
{
	Size size = runsort_size_with_entries(formed.size, formed.count);

	Assert(size <= input->room);
	runsort_arena_extend(arena, formed.size);
	input->room -= size;
	input->bytes += formed.size;
	input->rows += formed.count;
	input->widest = Max(input->widest, formed.widest);
}

/* Where the next row goes, given the most that it may take. */
static inline char *
place_for_row(RunsortInput *input, Size size)
{
	RunsortArena *arena = input->list->arena;

	if (unlikely(size + sizeof(RunsortEntry) > input->room ||
				 input->rows >= input->trim_rows))
		make_room(input, size + sizeof(RunsortEntry));
	return arena->base + arena->top;
}

void
runsort_input_put(RunsortInput *input, const Datum *values, const bool *isnull)
{
	RunsortRunList *list = input->list;
	const RunsortLayout *layout = &list->own_order->layout;
	Size size;

	list->job->stats.rows++;
	if (list->cutoff.row != NULL &&
		runsort_cutoff_rejects_values(&list->cutoff, list->own_order, values,
									  isnull))
		return;

	size = runsort_layout_max_size(layout, values, isnull);
	size = runsort_row_form(layout, place_for_row(input, size), size, values,
							isnull);
	note_rows(input, list->arena, (RunsortRowsFormed) {1, size, size});
}

void
runsort_input_put_tuple(RunsortInput *input, RunsortTuple tuple)
{
	RunsortRunList *list = input->list;
	Size size;

	list->job->stats.rows++;
	if (list->cutoff.row != NULL &&
		runsort_cutoff_rejects_tuple(&list->cutoff, list->own_order,
									 tuple.header))
		return;

	size =
		runsort_tuple_copy(&list->own_order->layout,
						   place_for_row(input, MAXALIGN(tuple.length)), tuple);
	note_rows(input, list->arena, (RunsortRowsFormed) {1, size, size});
}

void
runsort_input_put_many(RunsortInput *input, const Datum *values,
					   const bool *isnull, int count)
{
	RunsortRunList *list = input->list;
	RunsortArena *arena = list->arena;
	const RunsortLayout *layout = &list->own_order->layout;
	Size width = runsort_layout_width(layout);
	int done = 0;

	while (done < count)
	{
		int64 untested = Min(count - done, input->trim_rows - input->rows);

		if (list->cutoff.row != NULL)
			untested = Min(untested, list->cutoff.untested);
		if (untested > 0)
		{
			RunsortRowsFormed formed = runsort_columnwise_form(
				layout, arena->base + arena->top, input->room,
				sizeof(RunsortEntry), values + done * width,
				isnull + done * width, (int) untested);

			note_rows(input, arena, formed);
			list->job->stats.rows += formed.count;
			list->cutoff.untested -= Min(list->cutoff.untested, formed.count);
			done += formed.count;
			if (done == count)
				break;
		}

		/* This row needs room made for it, or may be of no use. */
		runsort_input_put(input, values + done * width, isnull + done * width);
		done++;
	}
}
