/*
 * input.c
 *	  Taking rows in, and making room for them.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "engine/rows.h"
#include "engine/state.h"

/* Trimming a few rows costs more per row than trimming many: gather this many.
 */
#define GOOD_TRIM_ROWS 2048

/* Trimming a full run must free this part of it, or it is better written. */
#define MIN_TRIM_SHARE 8

void
runsort_input_begin(Runsort *sort)
{
	int64 bound = sort->options.bound;

	sort->top = 0;
	sort->closed_rows = 0;
	sort->closed_size = 0;
	sort->residents_sorted = false;
	sort->open_start = 0;
	sort->open_rows = 0;
	sort->open_widest = 0;
	sort->run_size = runsort_cost_run_size(&sort->options, &sort->budget, 0);
	sort->room = 0;
	sort->trim_rows = PG_INT64_MAX;
	if (runsort_is_bounded(sort) && bound < PG_INT64_MAX / 4)
		sort->trim_rows = 2 * bound + 2;
}

/* Keep only the best "bound" rows of the open run, in the order they came. */
static void
trim_open_run(Runsort *sort)
{
	const RunsortLayout *layout = &sort->order.layout;
	Size bound = sort->options.bound;
	RunsortRun run = runsort_runs_open(sort);
	RunsortBatch batch = runsort_runs_sort(
		sort, &run, runsort_arena_above_rows(sort), bound - 1, bound);

	runsort_cutoff_lower(&sort->cutoff, &sort->order,
						 runsort_batch_row(&batch, batch.entries[bound - 1]),
						 sort->context);

	runsort_kernel_sort_by_ref(batch.entries, bound, batch.ref_mask,
							   (RunsortScratch) {NULL});

	sort->top = sort->open_start;
	for (Size i = 0; i < bound; i++)
	{
		const char *row = runsort_batch_row(&batch, batch.entries[i]);
		Size size = runsort_row_size(layout, row);

		CHECK_FOR_INTERRUPTS();
		memmove(sort->arena + sort->top, row, size);
		sort->top += size;
	}
	sort->open_rows = (int64) bound;

	/* Only input that keeps beating the cutoff gets here often. */
	if (sort->trim_rows - sort->open_rows < GOOD_TRIM_ROWS &&
		sort->trim_rows < sort->stats.rows / 4)
		sort->trim_rows *= 2;
}

/*
 * The size of all the input, with entries.  The planner's estimate holds until
 * it is exceeded; from then on, suppose that half is still to come.
 */
static double
expected_size(const Runsort *sort)
{
	double rows = (double) sort->stats.rows;
	double expected = sort->options.expected_rows;

	return sort->closed_size * (expected >= rows ? expected / rows : 2);
}

/* Close the open run, and if memory is short, leave room for a whole new one.
 */
static void
start_new_run(Runsort *sort, bool memory_full, Size needed)
{
	Size capacity = runsort_arena_capacity(runsort_arena_limit(sort));

	runsort_runs_close_open(sort);
	if (!memory_full && sort->file == NULL)
		return;
	sort->run_size = runsort_cost_run_size(&sort->options, &sort->budget,
										   expected_size(sort));
	needed = Max(needed, sort->run_size);
	runsort_runs_spill(sort, capacity - Min(needed, capacity));
}

/* Make room for a row and its entry, "needed" bytes in all. */
static pg_noinline void
make_room(Runsort *sort, Size needed)
{
	MemoryContext caller_context =
		MemoryContextSwitchTo(sort->order.call_context);

	if (sort->open_rows >= sort->trim_rows)
		trim_open_run(sort);

	for (;;)
	{
		Size capacity = runsort_arena_capacity(sort->arena_size);
		Size used = runsort_size_with_entries(sort->top, sort->closed_rows +
															 sort->open_rows);
		Size open_size = runsort_size_with_entries(sort->top - sort->open_start,
												   sort->open_rows);
		bool memory_full = used + needed > capacity;
		bool run_full = open_size > 0 && open_size + needed > sort->run_size;

		if (!memory_full && !run_full)
		{
			Size step = Min(sort->run_size - open_size, RUNSORT_HUGE_PAGE);

			sort->room = Min(capacity - used, Max(step, needed));
			runsort_arena_touch(sort, sort->arena + sort->top,
								sort->arena + sort->top + sort->room);
			break;
		}
		if (memory_full && runsort_arena_grow(sort, sort->arena_size + needed))
			continue;

		if (used == 0)
			runsort_arena_replace(sort, needed + needed / 16 + BLCKSZ);
		else if (runsort_is_bounded(sort) &&
				 sort->open_rows - sort->open_rows / MIN_TRIM_SHARE >
					 sort->options.bound)
			trim_open_run(sort);
		else
			start_new_run(sort, memory_full, needed);
	}
	MemoryContextSwitchTo(caller_context);
}

static pg_noinline bool
is_rejected(Runsort *sort, const Datum *values, const bool *isnull)
{
	MemoryContext caller_context =
		MemoryContextSwitchTo(sort->order.call_context);
	bool rejected =
		runsort_cutoff_rejects(&sort->cutoff, &sort->order, values, isnull);

	MemoryContextSwitchTo(caller_context);
	return rejected;
}

static inline void
note_rows(Runsort *sort, RunsortRowsFormed formed)
{
	sort->top += formed.size;
	sort->room -= runsort_size_with_entries(formed.size, formed.count);
	sort->open_rows += formed.count;
	sort->open_widest = Max(sort->open_widest, formed.widest);
}

void
runsort_put(Runsort *sort, const Datum *values, const bool *isnull)
{
	const RunsortLayout *layout = &sort->order.layout;
	Size size;

	sort->stats.rows++;
	if (sort->cutoff.row != NULL && is_rejected(sort, values, isnull))
		return;

	size = runsort_row_max_size(layout, values, isnull);
	if (unlikely(size + sizeof(RunsortEntry) > sort->room ||
				 sort->open_rows >= sort->trim_rows))
		make_room(sort, size + sizeof(RunsortEntry));

	size =
		runsort_row_form(layout, sort->arena + sort->top, size, values, isnull);
	note_rows(sort, (RunsortRowsFormed) {1, size, size});
}

void
runsort_put_many(Runsort *sort, const Datum *values, const bool *isnull,
				 int count)
{
	const RunsortLayout *layout = &sort->order.layout;
	Size width = runsort_layout_width(layout);
	int done = 0;

	while (done < count)
	{
		if (!runsort_is_bounded(sort))
		{
			RunsortRowsFormed formed = runsort_rows_form(
				layout, sort->arena + sort->top, sort->room,
				values + done * width, isnull + done * width, count - done);

			note_rows(sort, formed);
			sort->stats.rows += formed.count;
			done += formed.count;
			if (done == count)
				break;
		}

		/* This row needs room made for it, or may be of no use. */
		runsort_put(sort, values + done * width, isnull + done * width);
		done++;
	}
}
