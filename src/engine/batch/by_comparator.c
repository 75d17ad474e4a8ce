/*
 * by_comparator.c
 *	  Sorting by comparators, and proving the order that a guessed key gave.
 *
 * A comparator may be slow, so the aim here is few calls.  It may also be
 * inconsistent, so no loop depends on its answers to stay in bounds or to end.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "engine/batch/span.h"

/* Binary insertion compares less than quicksort, but moves more. */
#define MAX_INSERTION 16

/* Smaller spans do not repay learning and proving a guess. */
#define MIN_GUESSED 24

#define MAX_PIVOT_SAMPLES 63

/* For is_plainly_unsorted(). */
#define MIN_PROBED 1024
#define MAX_PROBES 12
#define TELLING_PROBES 2

/* Strays come in clusters, or far apart: longer strides suit both. */
#define GALLOP 8

/* Comparisons are slow enough to hide a miss behind a few. */
#define PREFETCH_ROWS 8

/*
 * Putting a stray row in its place takes about 2 log n comparisons.  That pays
 * for up to one row in this many, when the other choice is to sort by the
 * comparator, or by a guess.
 */
#define ROWS_PER_STRAY_COMPARED 4
#define ROWS_PER_STRAY_GUESSED 128

typedef struct SpanOrder
{
	RunsortSorting *sorting;
	int key;
} SpanOrder;

static inline bool
precedes(RunsortSorting *sorting, int key, RunsortEntry a, RunsortEntry b)
{
	return runsort_order_precedes(sorting->order, key,
								  runsort_batch_row(&sorting->batch, a),
								  runsort_batch_row(&sorting->batch, b));
}

#define ST_SORT sort_whole_rows
#define ST_ELEMENT_TYPE RunsortEntry
#define ST_COMPARE_ARG_TYPE SpanOrder
#define ST_COMPARE(a, b, by) \
	(precedes((by)->sorting, (by)->key, *(a), *(b)) ? -1 : 1)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static pg_attribute_always_inline void
prefetch_ahead(RunsortSorting *sorting, RunsortSpan span, Size at)
{
	if (at + PREFETCH_ROWS < span.count)
		runsort_span_prefetch(sorting, span.entries[at + PREFETCH_ROWS]);
}

/* How many entries of a sorted span come before "entry"? */
static Size
count_preceding(RunsortSorting *sorting, RunsortSpan span, RunsortEntry entry)
{
	Size low = 0;
	Size high = span.count;

	while (low < high)
	{
		Size middle = low + (high - low) / 2;

		if (precedes(sorting, span.key, span.entries[middle], entry))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The same, in fewer comparisons if "entry" belongs near the end. */
static Size
count_preceding_from_end(RunsortSorting *sorting, RunsortSpan span,
						 RunsortEntry entry)
{
	Size high = span.count;
	Size step = 1;

	for (; step <= high &&
		   !precedes(sorting, span.key, span.entries[high - step], entry);
		 step *= GALLOP)
		high -= step;

	span = runsort_span_part(span, high - Min(step - 1, high), high);
	return high - span.count + count_preceding(sorting, span, entry);
}

/* While rows come in order, each takes one comparison, as in core. */
static void
insertion_sort(RunsortSorting *sorting, RunsortSpan span)
{
	Size sorted = 1;
	Size later = 1; /* sorted rows that the next is known to precede */

	while (sorted < span.count &&
		   precedes(sorting, span.key, span.entries[sorted - 1],
					span.entries[sorted]))
	{
		CHECK_FOR_INTERRUPTS();
		sorted++;
	}

	for (; sorted < span.count; sorted++, later = 0)
	{
		RunsortEntry entry = span.entries[sorted];
		Size place = count_preceding(
			sorting, runsort_span_part(span, 0, sorted - later), entry);

		CHECK_FOR_INTERRUPTS();
		for (Size i = sorted; i > place; i--)
			span.entries[i] = span.entries[i - 1];
		span.entries[place] = entry;
	}
}

/* Sort by comparing whole rows, with no further rounds. */
void
runsort_span_sort_plainly(RunsortSorting *sorting, RunsortSpan span)
{
	if (span.count <= MAX_INSERTION)
		insertion_sort(sorting, span);
	else
		sort_whole_rows(span.entries, span.count,
						&(SpanOrder) {sorting, span.key});
}

/* Move the median of a random sample to the front of the span. */
static void
choose_pivot(RunsortSorting *sorting, RunsortSpan span)
{
	Size samples = (Size) (sqrt((double) span.count) / 2) | 1;

	samples = Min(samples, MAX_PIVOT_SAMPLES);
	for (Size i = 0; i < samples; i++)
	{
		Size pick =
			pg_prng_uint64_range(&sorting->order->pivots, i, span.count - 1);

		runsort_entries_swap(&span.entries[i], &span.entries[pick]);
	}
	insertion_sort(sorting, runsort_span_part(span, 0, samples));
	runsort_entries_swap(&span.entries[0], &span.entries[samples / 2]);
}

/*
 * Quicksort by the comparator of the span's first key, which is never NULL.
 * The rows equal to a pivot are done with that key at once, so duplicates make
 * the sort faster, and go on to the next key, which may be binary again.
 */
void
runsort_span_quicksort(RunsortSorting *sorting, RunsortSpan span)
{
	RunsortOrder *order = sorting->order;
	RunsortOrderKey *key = &order->keys[span.key];

	while (runsort_span_matters(sorting, span))
	{
		RunsortEntry *entries = span.entries;
		Size less = 0;
		Size greater = span.count;
		RunsortSpan equal;
		RunsortSpan smaller;
		Datum pivot;

		if (span.count <= MAX_INSERTION)
		{
			insertion_sort(sorting, span);
			return;
		}

		choose_pivot(sorting, span);
		pivot =
			runsort_row_value(&order->layout, key->column,
							  runsort_batch_row(&sorting->batch, entries[0]));
		for (Size next = 1; next < greater;)
		{
			int result;

			CHECK_FOR_INTERRUPTS();
			result = runsort_order_compare_value(
				order, key, runsort_batch_row(&sorting->batch, entries[next]),
				pivot, false);
			if (result > 0)
			{
				runsort_entries_swap(&entries[next], &entries[--greater]);
				if (greater > PREFETCH_ROWS)
					runsort_span_prefetch(sorting,
										  entries[greater - PREFETCH_ROWS]);
				continue;
			}
			if (result < 0)
				runsort_entries_swap(&entries[less++], &entries[next]);
			prefetch_ahead(sorting, span, next++);
		}

		equal = runsort_span_part(span, less, greater);
		equal.key++;
		sorting->partitioned += (int64) (span.count - equal.count);
		runsort_span_sort(sorting, equal);

		/* Recurse into the smaller side only, to bound the stack. */
		if (less < span.count - greater)
		{
			smaller = runsort_span_part(span, 0, less);
			span = runsort_span_part(span, greater, span.count);
		}
		else
		{
			smaller = runsort_span_part(span, greater, span.count);
			span = runsort_span_part(span, 0, less);
		}
		check_stack_depth();
		runsort_span_quicksort(sorting, smaller);
	}
}

/* Sort the span, if its rows fall and its ties are in order. */
static bool
reverse_if_falling(RunsortSorting *sorting, RunsortSpan span)
{
	Size first_tied = 0;

	for (Size i = 1; i < span.count; i++)
	{
		const char *a = runsort_batch_row(&sorting->batch, span.entries[i - 1]);
		const char *b = runsort_batch_row(&sorting->batch, span.entries[i]);
		int result = runsort_order_compare(sorting->order, span.key, a, b);

		CHECK_FOR_INTERRUPTS();
		if (result < 0 || (result == 0 && a > b))
			return false;
		if (result > 0)
		{
			/* Ties are reversed twice, and so stay as they are. */
			runsort_kernel_reverse(span.entries + first_tied, i - first_tied);
			first_tied = i;
		}
	}
	runsort_kernel_reverse(span.entries + first_tied, span.count - first_tied);
	runsort_kernel_reverse(span.entries, span.count);
	return true;
}

/* The strays worth merging back: a number, plus a share of the rows seen. */
typedef struct StrayLimit
{
	Size allowed;
	Size rows_per_stray;
} StrayLimit;

/* A row's key as its codec saw it, which spares a toasted one a fetch. */
static Datum
guessed_value(RunsortSorting *sorting, RunsortOrderKey *key, RunsortEntry entry)
{
	RunsortOrder *order = sorting->order;
	Datum value = runsort_row_value(&order->layout, key->column,
									runsort_batch_row(&sorting->batch, entry));

	if (!runsort_toast_is_toasted(key->column, value))
		return value;
	return runsort_toast_stand_in(order->toast, &key->key, key->has_heads,
								  value, 0);
}

/* Show a key's codec two rows that its guess misordered. */
static pg_noinline bool
correct_guess(RunsortSorting *sorting, int key_number, RunsortEntry a,
			  RunsortEntry b)
{
	RunsortOrder *order = sorting->order;
	RunsortOrderKey *key = &order->keys[key_number];
	bool taught;

	if (key->key.codec->correct == NULL)
		return false;
	taught = key->key.codec->correct(&key->key, guessed_value(sorting, key, a),
									 guessed_value(sorting, key, b));
	runsort_call_memory_trim(order->call_context);
	return taught;
}

/*
 * Split a span into rows that are proved to be in order, and strays after them.
 * Stops as soon as the strays are too many.
 *
 * The kept rows are a stack.  A row that follows the top one is pushed.  If it
 * does not, we cannot tell which of the two is misplaced, so both are strays.
 * That moves at most twice the rows that it must.
 *
 * After a guess, an entry with the proved bit is known to follow the one before
 * it.  That spares a comparison, as long as that one is still the top.
 */
static RunsortProof
set_strays_aside(RunsortSorting *sorting, RunsortSpan span, StrayLimit limit,
				 bool guessed)
{
	uint64 proved = guessed ? runsort_span_proved_bit(sorting) : 0;
	bool taught = false;
	RunsortEntry *entries = span.entries;
	Size kept = 0;
	bool previous_is_top = false;

	for (Size next = 0; next < span.count; next++)
	{
		bool follows;

		CHECK_FOR_INTERRUPTS();
		if (next + PREFETCH_ROWS < span.count &&
			!(entries[next + PREFETCH_ROWS] & proved))
			prefetch_ahead(sorting, span, next);

		follows = kept == 0 || (previous_is_top && (entries[next] & proved)) ||
				  precedes(sorting, span.key, entries[kept - 1], entries[next]);
		if (follows)
			runsort_entries_swap(&entries[kept++], &entries[next]);
		else
		{
			kept--;
			if (guessed)
				taught |= correct_guess(sorting, span.key, entries[kept],
										entries[next]);
			if (next + 1 - kept > limit.allowed + next / limit.rows_per_stray)
				return (RunsortProof) {-1, taught};
		}
		previous_is_top = follows;
	}
	return (RunsortProof) {(int64) kept, taught};
}

/* Check the order that runsort_span_guess gave to a span. */
RunsortProof
runsort_span_prove(RunsortSorting *sorting, RunsortSpan span)
{
	return set_strays_aside(
		sorting, span, (StrayLimit) {span.count / 8, ROWS_PER_STRAY_COMPARED},
		true);
}

/* Merge the strays after the first "sorted" rows of a span into those rows. */
static void
merge_strays(RunsortSorting *sorting, RunsortSpan span, Size sorted)
{
	RunsortEntry *held = sorting->scratch.words;

	Assert(sorting->scratch.length > 0);
	while (sorted < span.count)
	{
		Size count = Min(span.count - sorted, sorting->scratch.length);
		Size unmoved = sorted;

		runsort_span_quicksort(sorting,
							   runsort_span_part(span, sorted, sorted + count));
		memcpy(held, span.entries + sorted, count * sizeof(RunsortEntry));
		sorted += count;

		for (; count > 0; count--)
		{
			Size place = count_preceding_from_end(
				sorting, runsort_span_part(span, 0, unmoved), held[count - 1]);

			CHECK_FOR_INTERRUPTS();
			memmove(span.entries + place + count, span.entries + place,
					(unmoved - place) * sizeof(RunsortEntry));
			span.entries[place + count - 1] = held[count - 1];
			unmoved = place;
		}
	}
}

/*
 * Do rows that are far apart show that the span neither rises nor falls?  A
 * merge's batch would take a whole run's part of it to show that in sequence.
 */
static bool
is_plainly_unsorted(RunsortSorting *sorting, RunsortSpan span)
{
	pg_prng_state *random = &sorting->order->pivots;
	int rises = 0;
	int falls = 0;

	for (int i = 0; i < MAX_PROBES && Min(rises, falls) < TELLING_PROBES; i++)
	{
		Size a = pg_prng_uint64_range(random, 0, span.count / 2 - 1);
		Size b = pg_prng_uint64_range(random, span.count / 2, span.count - 1);
		int result = runsort_order_compare(
			sorting->order, span.key,
			runsort_batch_row(&sorting->batch, span.entries[a]),
			runsort_batch_row(&sorting->batch, span.entries[b]));

		rises += result < 0;
		falls += result > 0;
	}
	return Min(rises, falls) >= TELLING_PROBES;
}

/*
 * Sort a span whose first key is never NULL and has no exact codec.  Whatever
 * the route, the comparator has the last word on every row.
 */
void
runsort_span_sort_inexact(RunsortSorting *sorting, RunsortSpan span)
{
	bool guess = sorting->order->keys[span.key].key.codec != NULL &&
				 span.count >= MIN_GUESSED;
	StrayLimit presorted = {0, guess ? ROWS_PER_STRAY_GUESSED :
									   ROWS_PER_STRAY_COMPARED};
	RunsortSorting whole = *sorting;
	int64 sorted = -1;

	if (span.count <= MAX_INSERTION)
	{
		insertion_sort(sorting, span);
		return;
	}

	/* A proof by neighbours needs every row in its place, wanted or not. */
	whole.wanted = span.entries;
	whole.wanted_end = span.entries + span.count;

	if (span.count < MIN_PROBED || !is_plainly_unsorted(sorting, span))
	{
		if (reverse_if_falling(sorting, span))
			return;
		sorted = set_strays_aside(sorting, span, presorted, false).sorted;
	}
	if (sorted < 0 && guess)
		sorted = runsort_span_try_guesses(&whole, span);

	if (sorted < 0)
		runsort_span_quicksort(sorting, span);
	else
		merge_strays(&whole, span, sorted);
}
