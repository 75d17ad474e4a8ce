/*
 * admission.c
 *	  Testing a top-N sort's new rows against its cutoff, before any copying.
 *
 * A row is read no further than the first key on which it differs.
 */
#include "postgres.h"

#include "engine/batch/cutoff.h"

/* Values are encoded this many at a time, beside the cutoff's. */
#define CHUNK 127

bool
runsort_cutoff_rejects(RunsortCutoff *cutoff, RunsortOrder *order,
					   const RunsortNewRow *row)
{
	MemoryContext caller_context;
	int result = 0;

	caller_context = MemoryContextSwitchTo(order->call_context);
	for (int i = 0; result == 0 && i < order->nkeys; i++)
	{
		RunsortOrderKey *key = &order->keys[i];

		result = runsort_order_compare_datums(
			order, key,
			i == 0 ? cutoff->first_key :
					 runsort_order_datum(order, key, cutoff->row),
			runsort_new_row_datum(&order->layout, key->column, *row));
	}
	MemoryContextSwitchTo(caller_context);

	cutoff->streak = result > 0 ? cutoff->streak + 1 : 0;
	return result <= 0;
}

/*
 * Sift one chunk by the first words of an exact key.  Returns -1 if the codec
 * is of no use.
 */
static int
sift_by_words(const RunsortCutoff *cutoff, RunsortOrder *order,
			  const Datum *values, const bool *isnull, int first, int count,
			  int *kept)
{
	RunsortKey *key = &order->keys[0].key;
	const RunsortColumn *column = order->keys[0].column;
	uint64 flip = key->ssup.ssup_reverse ? PG_UINT64_MAX : 0;
	Datum present[CHUNK + 1];
	uint64 words[CHUNK + 1];
	RunsortEncoded encoded;
	Datum limit = cutoff->first_key.value;
	bool keep_ties;
	int nkept = 0;

	if (!runsort_key_is_exact(key) || cutoff->first_key.isnull)
		return -1;
	present[count] = limit;
	for (int i = 0; i < count; i++)
		present[i] = isnull[first + i] ? limit : values[first + i];

	/* One slice may cost as much as the whole, and settle less. */
	for (int i = 0; column->length == -1 && i < count; i++)
	{
		if (unlikely(runsort_toast_is_toasted(column, present[i])))
			return -1;
	}

	encoded = key->codec->encode(key, present, count + 1, 0, words);
	runsort_call_memory_trim(order->call_context);
	if (encoded == RUNSORT_KEYS_DECLINED)
		return -1;

	keep_ties = encoded == RUNSORT_KEYS_GO_ON || order->nkeys > 1;
	for (int i = 0; i < count; i++)
	{
		bool beats = (words[i] ^ flip) < (words[count] ^ flip) ||
					 (keep_ties && words[i] == words[count]);

		kept[nkept] = first + i;
		nkept += isnull[first + i] ? key->ssup.ssup_nulls_first : beats;
	}
	return nkept;
}

static int
sift_by_comparator(const RunsortCutoff *cutoff, RunsortOrder *order,
				   const Datum *values, const bool *isnull, int first,
				   int count, int *kept)
{
	int nkept = 0;

	for (int i = first; i < first + count; i++)
	{
		int result = runsort_order_compare_datums(
			order, order->keys, cutoff->first_key,
			(NullableDatum) {values[i], isnull[i]});

		if (result > 0 || (result == 0 && order->nkeys > 1))
			kept[nkept++] = i;
	}
	return nkept;
}

int
runsort_cutoff_sift(RunsortCutoff *cutoff, RunsortOrder *order,
					const Datum *values, const bool *isnull, int count,
					int *kept)
{
	int total = 0;

	for (int first = 0; first < count; first += CHUNK)
	{
		int length = Min(count - first, CHUNK);
		int nkept = length == 1 ? -1 :
								  sift_by_words(cutoff, order, values, isnull,
												first, length, kept + total);

		if (nkept < 0)
			nkept = sift_by_comparator(cutoff, order, values, isnull, first,
									   length, kept + total);
		total += nkept;
	}
	if (total < count)
		cutoff->streak = 0;
	return total;
}
