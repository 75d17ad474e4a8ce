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

/* Fewer rows than this do not show what size is usual. */
#define MIN_ROWS_FOR_MEAN 8

void
runsort_input_begin(RunsortInput *input, RunsortRunList *list)
{
	input->list = list;
	input->open = (RunsortRun) {.kind = RUNSORT_RUN_IN_MEMORY};
	input->room = 0;
	runsort_trimming_begin(&input->trimming, list, &input->open);
}

void
runsort_input_end(RunsortInput *input)
{
	runsort_trimming_end(&input->trimming);
}

/* Add a run to the list.  The open run must be empty. */
void
runsort_input_add_run(RunsortInput *input, RunsortRun run)
{
	Assert(input->open.rows == 0);
	runsort_run_list_append(input->list, run);
	if (runsort_run_list_is_full(input->list))
		runsort_extra_passes_shorten_list(input->list);
}

void
runsort_input_close_run(RunsortInput *input)
{
	RunsortRun run = input->open;

	run.in.memory.offset = input->list->arena->top - run.bytes;
	input->open = (RunsortRun) {.kind = RUNSORT_RUN_IN_MEMORY};
	input->room = 0;
	runsort_trimming_note_closing(&input->trimming);
	if (run.rows > 0)
		runsort_input_add_run(input, run);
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

	return (Size) ((list->total_size + (double) input->open.bytes) /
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
	runsort_trimming_note_spill(&input->trimming);
}

/* Make room for a row and its entry, "needed" bytes in all. */
static pg_noinline void
make_room(RunsortInput *input, Size needed)
{
	RunsortRunList *list = input->list;
	RunsortArena *arena = list->arena;
	MemoryContext caller_context =
		MemoryContextSwitchTo(list->own_order->call_context);

	if (input->open.rows >= input->trimming.due_rows)
		runsort_trim(&input->trimming);
	if (list->job->stats.rows >= MIN_ROWS_FOR_MEAN)
		runsort_budget_allow_rows(&list->job->options, &list->job->budget,
								  mean_row_size(input));

	for (;;)
	{
		Size capacity = runsort_arena_capacity(arena->size);
		Size used = runsort_size_with_entries(arena->top, list->resident_rows +
															  input->open.rows);
		Size open_size = runsort_run_size(&input->open);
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
		else if (runsort_trimming_may_make_room(&input->trimming, memory_full))
			runsort_trim(&input->trimming);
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
	input->open.bytes += formed.size;
	input->open.rows += formed.count;
	input->open.widest = Max(input->open.widest, formed.widest);
}

/* Where the next row goes, given the most that it may take. */
static inline char *
place_for_row(RunsortInput *input, Size size)
{
	RunsortArena *arena = input->list->arena;

	if (unlikely(size + sizeof(RunsortEntry) > input->room ||
				 input->open.rows >= input->trimming.due_rows))
		make_room(input, size + sizeof(RunsortEntry));
	return arena->base + arena->top;
}

/* Count a new row, and decide whether it is worth copying. */
static pg_attribute_always_inline bool
admits(RunsortInput *input, RunsortNewRow row)
{
	input->list->job->stats.rows++;
	if (likely(input->trimming.unexamined > 0))
	{
		input->trimming.unexamined--;
		return true;
	}
	return !runsort_trimming_rejects(&input->trimming, &row);
}

static void
form_row(RunsortInput *input, const Datum *values, const bool *isnull)
{
	const RunsortLayout *layout = &input->list->own_order->layout;
	Size size = runsort_layout_max_size(layout, values, isnull);

	size = runsort_row_form(layout, place_for_row(input, size), size, values,
							isnull);
	note_rows(input, input->list->arena, (RunsortRowsFormed) {1, size, size});
}

void
runsort_input_put(RunsortInput *input, const Datum *values, const bool *isnull)
{
	if (admits(input, (RunsortNewRow) {values, isnull}))
		form_row(input, values, isnull);
}

static void
copy_tuple(RunsortInput *input, RunsortTuple tuple)
{
	Size size =
		runsort_tuple_copy(&input->list->own_order->layout,
						   place_for_row(input, MAXALIGN(tuple.length)), tuple);

	note_rows(input, input->list->arena, (RunsortRowsFormed) {1, size, size});
}

static void
put_through_sieve(RunsortInput *input, RunsortNewRow *rows, int count)
{
	int kept = runsort_trimming_filter(&input->trimming, rows, count);

	input->list->job->stats.rows += count - kept;
	for (int i = 0; i < kept; i++)
	{
		input->list->job->stats.rows++;
		if (rows[i].tuple.header != NULL)
			copy_tuple(input, rows[i].tuple);
		else
			form_row(input, rows[i].values, rows[i].isnull);
	}
}

void
runsort_input_put_tuples(RunsortInput *input, const RunsortTuple *tuples,
						 int count)
{
	for (int done = 0, step; done < count; done += step)
	{
		RunsortNewRow rows[RUNSORT_SIEVE_ROWS];

		step = 1;
		if (input->trimming.sieve.has_cutoffs)
		{
			step = Min(count - done, RUNSORT_SIEVE_ROWS);
			for (int i = 0; i < step; i++)
				rows[i] = (RunsortNewRow) {.tuple = tuples[done + i]};
			put_through_sieve(input, rows, step);
		}
		else if (admits(input, (RunsortNewRow) {.tuple = tuples[done]}))
			copy_tuple(input, tuples[done]);
	}
}

/* Put as many rows as need no look, no trim and no more room. */
static int
put_in_bulk(RunsortInput *input, const Datum *values, const bool *isnull,
			int count)
{
	RunsortTrimming *trimming = &input->trimming;
	RunsortArena *arena = input->list->arena;
	int64 most =
		Min(trimming->unexamined, trimming->due_rows - input->open.rows);
	RunsortRowsFormed formed;

	if (most <= 0)
		return 0;
	formed = runsort_columnwise_form(
		&input->list->own_order->layout, arena->base + arena->top, input->room,
		sizeof(RunsortEntry), values, isnull, (int) Min(most, count));
	note_rows(input, arena, formed);
	input->list->job->stats.rows += formed.count;
	trimming->unexamined -= formed.count;
	return formed.count;
}

void
runsort_input_put_many(RunsortInput *input, const Datum *values,
					   const bool *isnull, int count)
{
	Size width = runsort_layout_width(&input->list->own_order->layout);

	for (int step; count > 0; count -= step)
	{
		RunsortNewRow rows[RUNSORT_SIEVE_ROWS];

		if (input->trimming.sieve.has_cutoffs)
		{
			step = Min(count, RUNSORT_SIEVE_ROWS);
			for (int i = 0; i < step; i++)
				rows[i] =
					(RunsortNewRow) {values + i * width, isnull + i * width};
			put_through_sieve(input, rows, step);
		}
		else if ((step = put_in_bulk(input, values, isnull, count)) == 0)
		{
			runsort_input_put(input, values, isnull);
			step = 1;
		}
		values += step * width;
		isnull += step * width;
	}
}
