/*
 * batch.c
 *	  Listing rows as entries, and copying rows out in their entries' order.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "engine/batch/batch.h"

/* Listing reads a byte of each row, too sparsely for the CPU to look ahead. */
#define LIST_PREFETCH_BYTES 4096
#define LIST_PREFETCH_LINES 4

/* Start an empty batch for rows within "bytes" of "base". */
void
runsort_batch_init(RunsortBatch *batch, const RunsortLayout *layout,
				   const char *base, Size bytes, RunsortEntry *entries)
{
	Assert(bytes % layout->unit == 0);
	batch->base = base;
	batch->unit = layout->unit;
	batch->ref_mask = pg_nextpower2_64(Max(bytes / layout->unit, 2)) - 1;
	batch->entries = entries;
	batch->count = 0;
}

/* Make a batch of the rows that lie back to back at "base". */
void
runsort_batch_list(RunsortBatch *batch, const RunsortLayout *layout,
				   const char *base, Size bytes, RunsortEntry *entries)
{
	const RunsortLayout shape = *layout;
	Size units = bytes / shape.unit;
	bool cached = bytes <= RUNSORT_CACHED_BYTES;
	Size count = 0;

	runsort_batch_init(batch, layout, base, bytes, entries);
	for (; !shape.variable && count < units; count++)
	{
		CHECK_FOR_INTERRUPTS();
		entries[count] = count;
	}
	for (Size ref = count; ref < units;)
	{
		const char *row = base + (ref << shape.unit_bits);

		CHECK_FOR_INTERRUPTS();
		for (Size line = 0; !cached && line < LIST_PREFETCH_LINES; line++)
			__builtin_prefetch(row + LIST_PREFETCH_BYTES +
							   line * RUNSORT_CACHE_LINE);
		entries[count++] = ref;
		ref += runsort_row_units(&shape, row);
	}
	batch->count = count;
}

/*
 * Move as many whole rows as fit from the front of the batch to "to".  Returns
 * their size.
 */
Size
runsort_batch_copy(RunsortBatch *batch, const RunsortLayout *layout, char *to,
				   Size room)
{
	/* Local copies, which the compiler knows that memcpy leaves alone. */
	const RunsortBatch from = *batch;
	const RunsortLayout shape = *layout;
	Size used = 0;
	Size next;

	for (next = 0; next < from.count; next++)
	{
		const char *row = runsort_batch_row(&from, from.entries[next]);
		Size size = runsort_row_size(&shape, row);

		runsort_batch_prefetch(&from, &shape, next);
		if (size <= RUNSORT_ROW_SLACK / 2 && used + RUNSORT_ROW_SLACK <= room)
			memcpy(to + used, row, RUNSORT_ROW_SLACK / 2);
		else if (size <= RUNSORT_ROW_SLACK && used + RUNSORT_ROW_SLACK <= room)
			memcpy(to + used, row, RUNSORT_ROW_SLACK);
		else if (used + size <= room)
			memcpy(to + used, row, size);
		else
			break;
		used += size;
	}
	batch->entries += next;
	batch->count -= next;
	return used;
}
