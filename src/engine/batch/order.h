/*
 * order.h
 *	  The order of rows: comparing two, and sorting a batch.
 */
#ifndef RUNSORT_BATCH_ORDER_H
#define RUNSORT_BATCH_ORDER_H

#include "common/pg_prng.h"

#include "call_memory.h"
#include "engine/batch/kernel.h"

typedef struct RunsortOrderKey
{
	RunsortKey key;
	const RunsortColumn *column;
} RunsortOrderKey;

typedef struct RunsortOrder
{
	RunsortLayout layout;
	RunsortOrderKey *keys;
	int nkeys;
	int64 *repaired_rows; /* counts those that guessed keys misplace */
	pg_prng_state pivots;
	MemoryContext call_context; /* current whenever rows are compared */
} RunsortOrder;

/*
 * Sort a batch.  Only positions "from" up to "to" are sure to get their own
 * rows; every other row just ends up on the right side of them.
 */
extern void runsort_order_sort(RunsortOrder *order, RunsortBatch *batch,
							   Size from, Size to, RunsortScratch scratch);

/* Compare a row with a value of one key. */
static inline int
runsort_order_compare_value(RunsortOrder *order, RunsortOrderKey *key,
							const char *row, Datum value, bool isnull)
{
	bool row_isnull = runsort_row_is_null(key->column, row);
	int result;

	Assert(CurrentMemoryContext == order->call_context);
	result = ApplySortComparator(
		row_isnull ? (Datum) 0 :
					 runsort_row_value(&order->layout, key->column, row),
		row_isnull, value, isnull, &key->key.ssup);
	runsort_call_memory_trim(order->call_context);
	return result;
}

/* Compare two rows on the keys from "first_key" on. */
static inline int
runsort_order_compare(RunsortOrder *order, int first_key, const char *a,
					  const char *b)
{
	Assert(a != b);
	for (int i = first_key; i < order->nkeys; i++)
	{
		RunsortOrderKey *key = &order->keys[i];
		bool isnull = runsort_row_is_null(key->column, b);
		int result = runsort_order_compare_value(
			order, key, a,
			isnull ? (Datum) 0 :
					 runsort_row_value(&order->layout, key->column, b),
			isnull);

		if (result != 0)
			return result;
	}
	return 0;
}

/* Does "a" come before "b", two rows of one batch?  Ties go by address. */
static inline bool
runsort_order_precedes(RunsortOrder *order, int first_key, const char *a,
					   const char *b)
{
	int result = runsort_order_compare(order, first_key, a, b);

	return result != 0 ? result < 0 : a < b;
}

#endif /* RUNSORT_BATCH_ORDER_H */
