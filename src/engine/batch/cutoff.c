/*
 * cutoff.c
 *	  Keeping a top-N sort's cutoff.
 *
 * While N rows fit in memory, the cutoff is the Nth best of them.  When they
 * do not, no single run can give one.  Each run then leaves a few evenly spaced
 * rows behind as fences, and the cutoff is the first fence at which their
 * weights add up to N.  No guessed key is used.
 */
#include "postgres.h"

#include "engine/batch/cutoff.h"

#define FENCES_PER_RUN 16

static char *
copy_row(const RunsortOrder *order, const char *row, MemoryContext context)
{
	Size size = runsort_row_size(&order->layout, row);

	return memcpy(MemoryContextAllocHuge(context, size + RUNSORT_ROW_SLACK),
				  row, size);
}

/*
 * Compare a row with the cutoff, which may be a copy of it.  That would tie on
 * every key, and so reach a comparator that two rows never need.
 */
static int
compare_with_cutoff(const RunsortCutoff *cutoff, RunsortOrder *order,
					const char *row)
{
	if (runsort_rows_are_identical(&order->layout, row, cutoff->row))
		return 0;
	return runsort_order_compare(order, 0, row, cutoff->row);
}

static void
drop_cutoff(RunsortCutoff *cutoff)
{
	if (cutoff->row != NULL)
		pfree(cutoff->row);
	if (cutoff->detoasted != NULL)
		pfree(cutoff->detoasted);
	cutoff->row = cutoff->detoasted = NULL;
}

/* Make a row the cutoff, unless there is a better one. */
void
runsort_cutoff_lower(RunsortCutoff *cutoff, RunsortOrder *order,
					 const char *row, MemoryContext context)
{
	NullableDatum *key = &cutoff->first_key;

	if (cutoff->row != NULL && compare_with_cutoff(cutoff, order, row) >= 0)
		return;
	drop_cutoff(cutoff);
	cutoff->row = copy_row(order, row, context);

	*key = runsort_order_datum(order, order->keys, cutoff->row);
	if (!key->isnull &&
		runsort_toast_is_toasted(order->keys->column, key->value))
	{
		MemoryContext caller_context = MemoryContextSwitchTo(context);

		cutoff->detoasted = PG_DETOAST_DATUM(key->value);
		key->value = PointerGetDatum(cutoff->detoasted);
		MemoryContextSwitchTo(caller_context);
	}
}

/* Remove a fence.  The rows it counted do not come after the next, either. */
static void
remove_fence(RunsortCutoff *cutoff, int position)
{
	RunsortFence *fence = &cutoff->fences[position];

	pfree(fence->row);
	cutoff->nfences--;
	if (position < cutoff->nfences)
		fence[1].weight += fence->weight;
	memmove(fence, fence + 1, (cutoff->nfences - position) * sizeof(*fence));
}

/* Remove the fences that matter least until the rest are within limits. */
static void
thin_fences(RunsortCutoff *cutoff, Size max_bytes)
{
	RunsortFence *fences = cutoff->fences;

	while (cutoff->nfences > 0)
	{
		Size bytes = GetMemoryChunkSpace(fences[0].row);
		int lightest = 0;

		for (int i = 1; i < cutoff->nfences; i++)
		{
			bytes += GetMemoryChunkSpace(fences[i].row);
			if (fences[i - 1].weight + fences[i].weight <
				fences[lightest].weight + fences[lightest + 1].weight)
				lightest = i - 1;
		}
		if (cutoff->nfences < RUNSORT_MAX_FENCES && bytes <= max_bytes)
			return;
		remove_fence(cutoff, lightest);
	}
}

static void
insert_fence(RunsortCutoff *cutoff, RunsortOrder *order, RunsortFence fence)
{
	int place = cutoff->nfences++;

	Assert(cutoff->nfences <= RUNSORT_MAX_FENCES);
	for (;
		 place > 0 && runsort_order_compare(order, 0, fence.row,
											cutoff->fences[place - 1].row) < 0;
		 place--)
		cutoff->fences[place] = cutoff->fences[place - 1];
	cutoff->fences[place] = fence;
}

/* Lower the cutoff if the fences allow it, and drop those past that point. */
static void
weigh_fences(RunsortCutoff *cutoff, RunsortOrder *order, int64 bound,
			 MemoryContext context)
{
	int64 weight = 0;

	for (int i = 0; i < cutoff->nfences; i++)
	{
		weight += cutoff->fences[i].weight;
		if (weight >= bound)
		{
			runsort_cutoff_lower(cutoff, order, cutoff->fences[i].row, context);
			while (cutoff->nfences > i + 1)
				remove_fence(cutoff, cutoff->nfences - 1);
		}
	}
}

/* The number of rows of a sorted batch that do not come after the cutoff. */
static Size
count_admitted(const RunsortCutoff *cutoff, RunsortOrder *order,
			   const RunsortBatch *run)
{
	Size low = 0;
	Size high = run->count;

	while (low < high)
	{
		Size middle = low + (high - low) / 2;

		if (compare_with_cutoff(cutoff, order,
								runsort_batch_row(run, run->entries[middle])) <=
			0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/*
 * Learn from a sorted run that is about to be written, and then shorten it to
 * the rows that may be in the result.  No row may be passed here twice.
 */
void
runsort_cutoff_add_run(RunsortCutoff *cutoff, RunsortOrder *order,
					   RunsortBatch *run, int64 bound, Size max_bytes,
					   MemoryContext context)
{
	Size step = (run->count + FENCES_PER_RUN - 1) / FENCES_PER_RUN;

	if (cutoff->fences == NULL)
		cutoff->fences = MemoryContextAlloc(context, RUNSORT_MAX_FENCES *
														 sizeof(RunsortFence));

	for (Size counted = 0; counted < run->count; counted += step)
	{
		Size end = Min(counted + step, run->count);
		const char *row = runsort_batch_row(run, run->entries[end - 1]);

		insert_fence(cutoff, order,
					 (RunsortFence) {copy_row(order, row, context),
									 (int64) (end - counted)});
		weigh_fences(cutoff, order, bound, context);
		thin_fences(cutoff, max_bytes);
	}

	/* Even an inconsistent comparator must not leave fewer rows than wanted. */
	if (cutoff->row != NULL)
	{
		int64 admitted = (int64) count_admitted(cutoff, order, run);
		int64 least = Min(bound - cutoff->kept_rows, (int64) run->count);

		run->count = Max(admitted, least);
	}
	cutoff->kept_rows += (int64) run->count;
}

void
runsort_cutoff_forget(RunsortCutoff *cutoff)
{
	while (cutoff->nfences > 0)
		remove_fence(cutoff, cutoff->nfences - 1);
	drop_cutoff(cutoff);
	cutoff->streak = 0;
	cutoff->kept_rows = 0;
}
