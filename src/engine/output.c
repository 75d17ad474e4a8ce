/*
 * output.c
 *	  The cursor over the sorted rows.
 *
 * Whatever their source, rows are read from a batch.  Only what happens at the
 * batch's ends differs.  If the rows' groups matter, that batch holds only the
 * few rows that a tally has just passed.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "engine/merge/last_pass.h"
#include "engine/merge/pass.h"
#include "engine/output.h"
#include "engine/row/columnwise.h"
#include "engine/row/packing.h"
#include "engine/runs/residents.h"

/* Make a frame the current batch.  The arena holds its rows, then entries. */
static void
load_frame(RunsortOutput *output, RunsortTape frame)
{
	RunsortTapes *tapes = &output->list->tapes;
	char *rows = output->list->arena->base;
	RunsortFrameHeader header;
	Size size;

	Assert(output->source == RUNSORT_FROM_FRAMES);
	output->position.frame = frame;
	runsort_tape_read(tapes, &frame, &header, sizeof(header), false);
	if ((Size) header.size > output->frame_space)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("invalid frame in temporary file"));
	runsort_tape_read(tapes, &frame, rows, header.size, false);
	size = header.size;
	if (output->list->writer.packing)
		size = runsort_unpack(output->layout, rows, size, output->frame_space)
				   .produced;
	output->frame_header = header;
	output->next_frame = frame;
	runsort_batch_list(&output->batch, output->layout, rows, size,
					   (RunsortEntry *) (rows + output->frame_space));
}

/* Run the last merge to its end, onto a tape of frames. */
static void
materialize(RunsortOutput *output)
{
	RunsortRunList *list = output->list;
	Size frame_size = runsort_frame_size(list->job);
	Size widest = runsort_run_list_widest(list);
	RunsortRun whole;
	Size needed;

	runsort_row_writer_begin_tape(&list->writer, widest, true);
	runsort_pass_write(&output->merge, list);
	runsort_row_writer_end_tape(&list->writer, &whole);
	output->first_frame = whole.in.tape;
	list->job->stats.materialized = true;

	/* Trade the pool for the little that reading frames takes. */
	output->frame_space = MAXALIGN(Max(frame_size, widest));
	needed = runsort_size_with_entries(
		output->frame_space, (int64) (frame_size / output->layout->unit));
	runsort_arena_truncate(list->arena, 0);
	runsort_arena_replace(list->arena, needed);
	(void) runsort_arena_note_use(list->arena, list->arena->base + needed);
	load_frame(output, output->first_frame);
}

/* Are these short rows whose first key may take many rounds to sort? */
static bool
takes_many_rounds(const RunsortRunList *list)
{
	const RunsortKey *key = &list->own_order->keys[0].key;
	Size widest_rows = 0;

	/* A merge would need room for a copy of each of these. */
	for (int i = 0; i < list->count; i++)
		widest_rows += list->runs[i].widest;

	return runsort_key_is_exact(key) && key->codec->skip_shared != NULL &&
		   widest_rows < list->arena->top / 1024;
}

/* With no run on tape, settle where the runs end. */
static void
settle_resident_runs(RunsortRunList *list)
{
	/* Random access to several runs would take a tape, so make them one. */
	if (list->job->options.random_access)
		list->run_size = SIZE_MAX;
	else if (list->job->options.run_size_kb == 0)
		list->run_size = runsort_budget_resident_run_size(
			&list->job->options, &list->job->budget, list->total_size,
			takes_many_rounds(list));
	else
		return;
	runsort_run_list_coalesce(list, list->run_size);
}

/* Merges and frames bring their rows into the cache. */
static inline bool
is_out_of_cache(const RunsortOutput *output)
{
	return output->source == RUNSORT_FROM_MEMORY &&
		   output->list->arena->top > RUNSORT_CACHED_BYTES;
}

void
runsort_output_begin(RunsortOutput *output, RunsortRunList *list)
{
	output->list = list;
	output->layout = &list->own_order->layout;
	output->position = (RunsortPosition) {0};
	output->batch.count = 0;
	output->tallying = false;

	if (list->count > 1 && !runsort_run_list_has_spilled(list) &&
		!list->has_streams && !list->residents_sorted)
		settle_resident_runs(list);

	if (list->count == 0)
		output->source = RUNSORT_FROM_MEMORY;
	else if (list->count == 1 && runsort_run_is_resident(list->runs))
	{
		output->source = RUNSORT_FROM_MEMORY;
		runsort_arena_shrink(list->arena, runsort_residents_sort(list));
		list->runs->in.memory.entries = runsort_arena_above_rows(list->arena);
		output->batch =
			runsort_run_entries(list->runs, output->layout, list->arena->base);
		list->job->stats.runs++;
	}
	else
	{
		output->source = list->job->options.random_access ?
							 RUNSORT_FROM_FRAMES :
							 RUNSORT_FROM_MERGE;
		runsort_last_pass_begin(&output->merge, list);
		if (output->source == RUNSORT_FROM_FRAMES)
			materialize(output);
	}
	output->mark = output->position;
	output->prefetching = is_out_of_cache(output);
}

/* Replace the batch by the source's next, if it has one. */
static bool
next_of_source(RunsortOutput *output)
{
	MemoryContext caller_context;
	instr_time start;
	bool found;

	if (output->source == RUNSORT_FROM_MEMORY)
		return false;
	if (output->source == RUNSORT_FROM_FRAMES)
	{
		found = output->next_frame.length > 0;
		if (found)
			load_frame(output, output->next_frame);
		return found;
	}

	INSTR_TIME_SET_CURRENT(start);
	caller_context = MemoryContextSwitchTo(output->merge.order->call_context);
	found = runsort_merge_next(&output->merge, &output->batch);
	MemoryContextSwitchTo(caller_context);
	runsort_job_add_time(output->list->job, start);
	return found;
}

/* Set the source's current batch aside, to be tallied. */
static void
tally_from_start(RunsortOutput *output)
{
	output->untallied = output->batch;
	output->batch.count = 0;
}

void
runsort_output_tally(RunsortOutput *output, RunsortQuota quota, bool thorough)
{
	Assert(output->position.returned == 0);
	runsort_tally_begin(&output->list->tally, quota, thorough);
	if (output->tallying)
		return;

	if (output->tallied == NULL)
		output->tallied =
			MemoryContextAlloc(output->list->job->context,
							   RUNSORT_TALLY_ROWS * sizeof(RunsortEntry));
	output->tallying = true;
	output->first_batch = output->batch;
	tally_from_start(output);
}

void
runsort_output_forgo_tally(RunsortOutput *output)
{
	Assert(output->position.returned == 0);
	if (output->tallying)
		output->batch = output->first_batch;
	output->tallying = false;
}

/* Replace the batch by the rows that come next, if there are any. */
static bool
next_batch(RunsortOutput *output)
{
	RunsortTally *tally = &output->list->tally;

	if (!output->tallying)
		return next_of_source(output);

	for (;;)
	{
		Size count;

		if (output->untallied.count == 0)
		{
			if (output->source == RUNSORT_FROM_MEMORY)
				return false;
			runsort_tally_pause(tally);
			if (!next_of_source(output))
				return false;
			tally_from_start(output);
		}

		/* A tally brings its rows into the cache, but not in an idle turn. */
		tally->prefetching = is_out_of_cache(output);
		output->prefetching = tally->prefetching && tally->idle_turns > 0;
		count = runsort_tally_some(tally, &output->untallied, output->tallied);
		if (count > 0)
		{
			output->batch = output->untallied;
			output->batch.entries = output->tallied;
			output->batch.count = count;
			return true;
		}
	}
}

static bool
previous_batch(RunsortOutput *output)
{
	const RunsortFrameHeader *header = &output->frame_header;
	int64 length = output->position.frame.length + (int64) sizeof(*header) +
				   header->previous_size;

	if (output->source != RUNSORT_FROM_FRAMES ||
		output->position.frame.length == output->first_frame.length)
		return false;
	load_frame(output,
			   runsort_tape_seek(&output->list->tapes, output->first_frame,
								 header->previous, length));
	return true;
}

/*
 * Every move but a step forward within the batch.  Returns whether there is a
 * current row.  The rules are those of tuplesort_gettuple_common().
 */
static pg_noinline bool
move(RunsortOutput *output, bool forward)
{
	RunsortPosition *position = &output->position;

	if (forward)
	{
		position->past_end = !next_batch(output);
		if (!position->past_end)
			position->returned = 1;
		return !position->past_end;
	}

	Assert(output->list->job->options.random_access && !output->tallying);
	if (position->past_end)
		position->past_end = false;
	else if (position->returned == 1 && previous_batch(output))
		position->returned = output->batch.count;
	else if (position->returned > 0)
		position->returned--;
	return position->returned > 0;
}

/* Move by one row and return it, or NULL at either end. */
static pg_attribute_always_inline const char *
step(RunsortOutput *output, bool forward)
{
	const RunsortBatch *batch = &output->batch;
	Size current = output->position.returned;

	if (likely(forward && current < batch->count))
		output->position.returned++;
	else if (move(output, forward))
		current = output->position.returned - 1;
	else
		return NULL;

	if (output->prefetching)
		runsort_batch_prefetch(batch, output->layout, current);
	return runsort_batch_row(batch, batch->entries[current]);
}

bool
runsort_output_get(RunsortOutput *output, bool forward, Datum *values,
				   bool *isnull)
{
	const char *row = step(output, forward);

	Assert(!output->layout->tuples);
	if (row != NULL)
		runsort_narrow_deform(output->layout, row, values, isnull);
	return row != NULL;
}

MinimalTuple
runsort_output_get_tuple(RunsortOutput *output, bool forward)
{
	Assert(output->layout->tuples);
	return (MinimalTuple) step(output, forward);
}

RunsortBatch
runsort_output_take(RunsortOutput *output, Size most)
{
	Size first = output->position.returned;
	RunsortBatch taken;

	if (first >= output->batch.count)
	{
		if (!move(output, true))
			return (RunsortBatch) {0};
		first = 0;
	}
	taken = output->batch;
	taken.entries += first;
	taken.count = Min(taken.count - first, most);
	output->position.returned = first + taken.count;
	return taken;
}

int
runsort_output_get_many(RunsortOutput *output, Datum *values, bool *isnull,
						uint8 *relations, int most)
{
	const RunsortLayout *layout = output->layout;
	RunsortBatch taken = runsort_output_take(output, most);
	Size end = output->position.returned;
	const char *rows[RUNSORT_BLOCK_ROWS];

	Assert(most > 0 && most <= RUNSORT_BLOCK_ROWS);
	for (Size i = 0; i < taken.count; i++)
		rows[i] = runsort_batch_row(&taken, taken.entries[i]);
	for (Size i = 0; output->tallying && i < taken.count; i++)
		relations[i] = runsort_entry_relation(taken.entries[i]);
	runsort_columnwise_deform(layout, rows, (int) taken.count, values, isnull);
	for (Size i = end - taken.count; output->prefetching && i < end; i++)
		runsort_batch_prefetch(&output->batch, layout, i);
	return (int) taken.count;
}

int64
runsort_output_skip(RunsortOutput *output, int64 rows)
{
	int64 skipped = 0;

	for (Size taken = 1; skipped < rows && taken > 0; skipped += (int64) taken)
	{
		CHECK_FOR_INTERRUPTS();
		taken = runsort_output_take(output, rows - skipped).count;
	}
	return skipped;
}

static void
go_to(RunsortOutput *output, RunsortPosition position)
{
	Assert(output->list->job->options.random_access);
	if (position.frame.length != output->position.frame.length)
		load_frame(output, position.frame);
	output->position = position;
}

void
runsort_output_rescan(RunsortOutput *output)
{
	RunsortPosition start = {0};

	if (output->source == RUNSORT_FROM_FRAMES)
		start.frame = output->first_frame;
	go_to(output, start);
	output->mark = start;
	if (output->tallying)
	{
		RunsortTally *tally = &output->list->tally;

		if (output->source == RUNSORT_FROM_FRAMES)
			load_frame(output, start.frame);
		else
			output->batch = output->first_batch;
		tally_from_start(output);
		runsort_tally_begin(tally, tally->quota, tally->thorough);
	}
}

void
runsort_output_mark(RunsortOutput *output)
{
	Assert(!output->tallying);
	output->mark = output->position;
}

void
runsort_output_restore(RunsortOutput *output)
{
	go_to(output, output->mark);
}
