/*
 * output.c
 *	  Handing out the sorted rows.
 *
 * Whatever their source, rows are read from a batch.  Only what happens at the
 * batch's ends differs.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "engine/rows.h"
#include "engine/state.h"

/* Make a frame the current batch.  The arena holds its rows, then its entries.
 */
static void
load_frame(Runsort *sort, RunsortTape frame)
{
	RunsortFrameHeader header;

	sort->position.frame = frame;
	runsort_tape_read(sort->file, &frame, &header, sizeof(header), false);
	if ((Size) header.size > sort->frame_space)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("invalid frame in temporary file"));
	runsort_tape_read(sort->file, &frame, sort->arena, header.size, false);
	sort->frame_header = header;
	sort->next_frame = frame;
	runsort_batch_list(&sort->batch, &sort->order.layout, sort->arena,
					   header.size,
					   (RunsortEntry *) (sort->arena + sort->frame_space));
}

/* Run the last merge to its end, onto a tape of frames. */
static void
materialize(Runsort *sort)
{
	RunsortRowWriter writer =
		runsort_row_writer_begin(sort, runsort_row_writer_file(sort), true);
	Size most_rows = RUNSORT_FRAME_SIZE(sort) / sort->order.layout.unit;
	Size widest = RUNSORT_FRAME_SIZE(sort);
	RunsortBatch batch;
	Size needed;

	while (runsort_passes_next_batch(sort, &batch))
		runsort_row_writer_add(&writer, batch);
	sort->first_frame = runsort_row_writer_end(&writer);
	sort->stats.materialized = true;

	/* Trade the pool for the little that reading frames takes. */
	for (int i = 0; i < sort->nruns; i++)
		widest = Max(widest, sort->runs[i].widest);
	sort->frame_space = MAXALIGN(widest);
	needed = runsort_size_with_entries(sort->frame_space, (int64) most_rows);
	sort->top = 0;
	runsort_arena_replace(sort, needed);
	runsort_arena_note_use(sort, sort->arena + needed);
	load_frame(sort, sort->first_frame);
}

/* Are these short rows whose first key may take many rounds to sort? */
static bool
takes_many_rounds(const Runsort *sort)
{
	const RunsortKey *key = &sort->order.keys[0].key;
	Size widest_rows = 0;

	/* A merge would need room for a copy of each of these. */
	for (int i = 0; i < sort->nruns; i++)
		widest_rows += sort->runs[i].widest;

	return key->exact && key->codec->skip_shared != NULL &&
		   widest_rows < sort->top / 1024;
}

/* With no run on tape, settle where the runs end. */
static void
settle_resident_runs(Runsort *sort)
{
	/* Random access to several runs would take a tape, so make them one. */
	if (sort->options.random_access)
		sort->run_size = SIZE_MAX;
	else if (sort->options.run_size_kb == 0)
		sort->run_size = runsort_cost_resident_run_size(
			&sort->options, &sort->budget, sort->closed_size,
			takes_many_rounds(sort));
	else
		return;
	runsort_runs_coalesce(sort, sort->run_size);
}

/* With every run closed, do what is needed to return the first row. */
void
runsort_output_begin(Runsort *sort)
{
	sort->position = (RunsortPosition) {0};
	sort->batch.count = 0;

	if (sort->file == NULL && sort->streams == NIL && !sort->residents_sorted)
		settle_resident_runs(sort);

	if (sort->nruns == 0)
		sort->source = RUNSORT_FROM_MEMORY;
	else if (sort->nruns == 1 && runsort_run_in_memory(sort->runs))
	{
		sort->source = RUNSORT_FROM_MEMORY;
		runsort_arena_shrink(sort, runsort_passes_sort_residents(sort));
		sort->runs->entries = runsort_arena_above_rows(sort);
		sort->batch =
			runsort_run_entries(sort->runs, &sort->order.layout, sort->arena);
		sort->stats.runs++;
	}
	else
	{
		sort->source = sort->options.random_access ? RUNSORT_FROM_FRAMES :
													 RUNSORT_FROM_MERGE;
		runsort_passes_begin_last(sort);
		if (sort->source == RUNSORT_FROM_FRAMES)
			materialize(sort);
	}
	sort->mark = sort->position;
}

/* Replace the batch by the one after it, if there is one. */
static bool
next_batch(Runsort *sort)
{
	MemoryContext caller_context;
	instr_time start;
	bool found;

	if (sort->source == RUNSORT_FROM_MEMORY)
		return false;
	if (sort->source == RUNSORT_FROM_FRAMES)
	{
		found = sort->next_frame.length > 0;
		if (found)
			load_frame(sort, sort->next_frame);
		return found;
	}

	INSTR_TIME_SET_CURRENT(start);
	caller_context = MemoryContextSwitchTo(sort->order.call_context);
	found = runsort_passes_next_batch(sort, &sort->batch);
	MemoryContextSwitchTo(caller_context);
	runsort_add_time(sort, start);
	return found;
}

static bool
previous_batch(Runsort *sort)
{
	const RunsortFrameHeader *header = &sort->frame_header;
	int64 length = sort->position.frame.length + (int64) sizeof(*header) +
				   header->previous_size;

	if (sort->source != RUNSORT_FROM_FRAMES ||
		sort->position.frame.length == sort->first_frame.length)
		return false;
	load_frame(sort, runsort_tape_seek(sort->file, sort->first_frame,
									   header->previous, length));
	return true;
}

/*
 * Every move but a step forward within the batch.  Returns whether there is a
 * current row.  The rules are those of tuplesort_gettuple_common().
 */
static pg_noinline bool
move(Runsort *sort, bool forward)
{
	RunsortPosition *position = &sort->position;

	if (forward)
	{
		position->past_end = !next_batch(sort);
		if (!position->past_end)
			position->returned = 1;
		return !position->past_end;
	}

	Assert(sort->options.random_access);
	if (position->past_end)
		position->past_end = false;
	else if (position->returned == 1 && previous_batch(sort))
		position->returned = sort->batch.count;
	else if (position->returned > 0)
		position->returned--;
	return position->returned > 0;
}

bool
runsort_get(Runsort *sort, bool forward, Datum *values, bool *isnull)
{
	const RunsortBatch *batch = &sort->batch;
	Size current = sort->position.returned;

	if (likely(forward && current < batch->count))
		sort->position.returned++;
	else if (move(sort, forward))
		current = sort->position.returned - 1;
	else
		return false;

	/* Merges and frames have just brought their rows into the cache. */
	if (sort->source == RUNSORT_FROM_MEMORY)
		runsort_batch_prefetch(batch, &sort->order.layout, current);
	runsort_row_deform(&sort->order.layout,
					   runsort_batch_row(batch, batch->entries[current]),
					   values, isnull);
	return true;
}

/* Step over the next rows, at most so many, and none only at the end. */
RunsortBatch
runsort_output_take(Runsort *sort, Size most)
{
	Size first = sort->position.returned;
	RunsortBatch taken;

	if (first >= sort->batch.count)
	{
		if (!move(sort, true))
			return (RunsortBatch) {0};
		first = 0;
	}
	taken = sort->batch;
	taken.entries += first;
	taken.count = Min(taken.count - first, most);
	sort->position.returned = first + taken.count;
	return taken;
}

int
runsort_get_many(Runsort *sort, Datum *values, bool *isnull, int most)
{
	const RunsortLayout *layout = &sort->order.layout;
	RunsortBatch taken = runsort_output_take(sort, most);
	Size end = sort->position.returned;

	runsort_rows_deform(layout, &taken, values, isnull);
	for (Size i = end - taken.count;
		 sort->source == RUNSORT_FROM_MEMORY && i < end; i++)
		runsort_batch_prefetch(&sort->batch, layout, i);
	return (int) taken.count;
}

void
runsort_skip(Runsort *sort, int64 rows)
{
	for (Size step = 1; rows > 0 && step > 0; rows -= (int64) step)
	{
		CHECK_FOR_INTERRUPTS();
		step = runsort_output_take(sort, rows).count;
	}
}

static void
go_to(Runsort *sort, RunsortPosition position)
{
	Assert(sort->options.random_access);
	if (position.frame.length != sort->position.frame.length)
		load_frame(sort, position.frame);
	sort->position = position;
}

void
runsort_rescan(Runsort *sort)
{
	RunsortPosition start = {0};

	if (sort->source == RUNSORT_FROM_FRAMES)
		start.frame = sort->first_frame;
	go_to(sort, start);
	sort->mark = start;
}

void
runsort_mark(Runsort *sort)
{
	sort->mark = sort->position;
}

void
runsort_restore(Runsort *sort)
{
	go_to(sort, sort->mark);
}
