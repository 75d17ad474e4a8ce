/*
 * batch.h
 *	  Some rows, and an order in which to visit them.
 *
 * Each row has one 64-bit entry.  Its low bits are a reference: the row's
 * distance from the batch's base, in units.  Sorting puts key bits above them.
 * Rows that came in earlier have lower addresses, so the reference is also
 * what makes the sort stable.  A batch owns neither its rows nor its entries.
 */
#ifndef RUNSORT_BATCH_H
#define RUNSORT_BATCH_H

#include "port/pg_bitutils.h"

#include "engine/row/row.h"

typedef uint64 RunsortEntry;

typedef struct RunsortBatch
{
	const char *base;
	Size unit;
	uint64 ref_mask;
	RunsortEntry *entries;
	Size count;
} RunsortBatch;

/* How many rows ahead to prefetch: enough to cover a miss to main memory. */
#define RUNSORT_PREFETCH_ROWS 32

/* So many bytes of rows stay in the cache once they have been touched. */
#define RUNSORT_CACHED_BYTES ((Size) 256 * 1024)

extern void runsort_batch_init(RunsortBatch *batch, const RunsortLayout *layout,
							   const char *base, Size bytes,
							   RunsortEntry *entries);
extern void runsort_batch_list(RunsortBatch *batch, const RunsortLayout *layout,
							   const char *base, Size bytes,
							   RunsortEntry *entries);
extern Size runsort_batch_copy(RunsortBatch *batch, const RunsortLayout *layout,
							   char *to, Size room);

static inline const char *
runsort_batch_row(const RunsortBatch *batch, RunsortEntry entry)
{
	return batch->base + (entry & batch->ref_mask) * batch->unit;
}

/*
 * Prepare to read the whole rows that follow entry "next" in order.  Unless a
 * function that only prefetches is inlined early, GCC drops its calls.
 */
static pg_attribute_always_inline void
runsort_batch_prefetch(const RunsortBatch *batch, const RunsortLayout *layout,
					   Size next)
{
	const char *row;

	if (next + RUNSORT_PREFETCH_ROWS >= batch->count)
		return;
	row =
		runsort_batch_row(batch, batch->entries[next + RUNSORT_PREFETCH_ROWS]);
	__builtin_prefetch(row);
	if (!layout->variable)
	{
		__builtin_prefetch(row + batch->unit - 1);
		return;
	}

	/* Its size is not known yet: take it to be like that of the row at hand. */
	{
		Size size = runsort_row_size(
			layout, runsort_batch_row(batch, batch->entries[next]));

		size = Min(size, 4 * RUNSORT_CACHE_LINE);
		for (Size at = RUNSORT_CACHE_LINE; at < size; at += RUNSORT_CACHE_LINE)
			__builtin_prefetch(row + at);
		__builtin_prefetch(row + size - 1);
	}
}

#endif /* RUNSORT_BATCH_H */
