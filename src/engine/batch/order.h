/*
 * order.h
 *	  The order of rows: comparing two, and sorting a batch.
 */
#ifndef RUNSORT_BATCH_ORDER_H
#define RUNSORT_BATCH_ORDER_H

#include "common/pg_prng.h"
#include "utils/datum.h"

#include "call_memory.h"
#include "engine/batch/kernel.h"
#include "engine/batch/toast.h"
#include "key/equality.h"

typedef struct RunsortOrderKey
{
	RunsortKey key;
	const RunsortColumn *column;
	RunsortKeyDef def;
	RunsortEquality *equality; /* once the key has helped to make groups */
	bool has_heads;			   /* as toast.h has it */
	bool unproved;			   /* is its order still to be checked? */
} RunsortOrderKey;

typedef struct RunsortOrder
{
	RunsortLayout layout;
	RunsortOrderKey *keys;
	int nkeys;
	int64 *repaired_rows; /* counts those that guessed keys misplace */
	RunsortToast *toast;
	pg_prng_state pivots;
	MemoryContext call_context; /* current whenever rows are compared */
} RunsortOrder;

/*
 * Sort a batch.  Only positions "from" up to "to" are sure to get their own
 * rows; every other row just ends up on the right side of them.
 */
extern void runsort_order_sort(RunsortOrder *order, RunsortBatch *batch,
							   Size from, Size to, RunsortScratch scratch);

/* Give the first so many keys their "equality". */
static inline void
runsort_order_prepare_equality(RunsortOrder *order, int nkeys)
{
	for (RunsortOrderKey *key = order->keys; key < order->keys + nkeys; key++)
	{
		MemoryContext caller_context;
		RunsortEquality *equality;

		if (key->equality != NULL)
			continue;
		caller_context = MemoryContextSwitchTo(key->key.ssup.ssup_cxt);
		equality = palloc(sizeof(RunsortEquality));
		runsort_equality_init(equality, &key->def, key->column->length,
							  key->column->by_value);
		key->equality = equality;
		MemoryContextSwitchTo(caller_context);
	}
}

/* Compare two varlenas, neither NULL, as for an ascending order. */
static inline int
runsort_order_compare_varlenas(RunsortOrder *order, RunsortOrderKey *key,
							   Datum a, Datum b)
{
	if (runsort_varlenas_are_identical(a, b))
		return 0;
	if (unlikely(runsort_toast_is_toasted(key->column, a) ||
				 runsort_toast_is_toasted(key->column, b)))
		return runsort_toast_compare(order->toast, &key->key, key->has_heads, a,
									 b);
	return key->key.ssup.comparator(a, b, &key->key.ssup);
}

/* Compare two values of one key.  Those with the same bytes need no call. */
static inline int
runsort_order_compare_datums(RunsortOrder *order, RunsortOrderKey *key,
							 NullableDatum a, NullableDatum b)
{
	const RunsortColumn *column = key->column;
	SortSupport ssup = &key->key.ssup;
	int result;

	Assert(CurrentMemoryContext == order->call_context);
	if (a.isnull || b.isnull)
		return ApplySortComparator(0, a.isnull, 0, b.isnull, ssup);

	if (column->length == -1)
		result = runsort_order_compare_varlenas(order, key, a.value, b.value);
	else if (!runsort_key_is_exact(&key->key) &&
			 datumIsEqual(a.value, b.value, column->by_value, column->length))
		return 0;
	else
		result = ssup->comparator(a.value, b.value, ssup);
	runsort_call_memory_trim(order->call_context);

	if (ssup->ssup_reverse)
		INVERT_COMPARE_RESULT(result);
	return result;
}

/* A row's value of one key. */
static pg_attribute_always_inline NullableDatum
runsort_order_datum(const RunsortOrder *order, const RunsortOrderKey *key,
					const char *row)
{
	if (runsort_row_is_null(key->column, row))
		return (NullableDatum) {0, true};
	return (NullableDatum) {
		runsort_row_value(&order->layout, key->column, row)};
}

/* Compare a row with a value of one key. */
static inline int
runsort_order_compare_value(RunsortOrder *order, RunsortOrderKey *key,
							const char *row, Datum value, bool isnull)
{
	return runsort_order_compare_datums(order, key,
										runsort_order_datum(order, key, row),
										(NullableDatum) {value, isnull});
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
		int result = runsort_order_compare_datums(
			order, key, runsort_order_datum(order, key, a),
			runsort_order_datum(order, key, b));

		if (result != 0)
			return result;
		if (i == first_key && order->nkeys > i + 2 &&
			runsort_rows_are_identical(&order->layout, a, b))
			break;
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
