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

#include "engine/group.h"

/* Binary insertion compares less than quicksort, but moves more. */
#define MAX_INSERTION 16

/* Smaller groups do not repay learning and proving a guess. */
#define MIN_GUESSED 24

#define MAX_PIVOT_SAMPLES 63

/* Comparisons are slow enough to hide a miss behind a few. */
#define PREFETCH_ROWS 8

/*
 * Putting a stray row in its place takes about 2 log n comparisons.  That pays
 * for up to one row in this many, when the other choice is to sort by the
 * comparator, or by a guess.
 */
#define ROWS_PER_STRAY_COMPARED 4
#define ROWS_PER_STRAY_GUESSED 128

typedef struct GroupOrder
{
	RunsortSorting *sorting;
	int key;
} GroupOrder;

static inline bool
precedes(RunsortSorting *sorting, int key, RunsortEntry a, RunsortEntry b)
{
	return runsort_order_precedes(sorting->order, key,
								  runsort_batch_row(&sorting->batch, a),
								  runsort_batch_row(&sorting->batch, b));
}

#define ST_SORT sort_whole_rows
#define ST_ELEMENT_TYPE RunsortEntry
#define ST_COMPARE_ARG_TYPE GroupOrder
#define ST_COMPARE(a, b, by) \
	(precedes((by)->sorting, (by)->key, *(a), *(b)) ? -1 : 1)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static pg_attribute_always_inline void
prefetch_ahead(RunsortSorting *sorting, RunsortGroup group, Size at)
{
	if (at + PREFETCH_ROWS < group.count)
		runsort_group_prefetch(sorting, group.entries[at + PREFETCH_ROWS]);
}

/* How many entries of a sorted group come before "entry"? */
static Size
count_preceding(RunsortSorting *sorting, RunsortGroup group, RunsortEntry entry)
{
	Size low = 0;
	Size high = group.count;

	while (low < high)
	{
		Size middle = low + (high - low) / 2;

		if (precedes(sorting, group.key, group.entries[middle], entry))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void
insertion_sort(RunsortSorting *sorting, RunsortGroup group)
{
	for (Size sorted = 1; sorted < group.count; sorted++)
	{
		RunsortEntry entry = group.entries[sorted];
		Size place = count_preceding(
			sorting, runsort_group_part(group, 0, sorted), entry);

		CHECK_FOR_INTERRUPTS();
		for (Size i = sorted; i > place; i--)
			group.entries[i] = group.entries[i - 1];
		group.entries[place] = entry;
	}
}

/* Sort by comparing whole rows, with no further rounds. */
void
runsort_group_sort_plainly(RunsortSorting *sorting, RunsortGroup group)
{
	if (group.count <= MAX_INSERTION)
		insertion_sort(sorting, group);
	else
		sort_whole_rows(group.entries, group.count,
						&(GroupOrder) {sorting, group.key});
}

/* Move the median of a random sample to the front of the group. */
static void
choose_pivot(RunsortSorting *sorting, RunsortGroup group)
{
	Size samples = (Size) (sqrt((double) group.count) / 2) | 1;

	samples = Min(samples, MAX_PIVOT_SAMPLES);
	for (Size i = 0; i < samples; i++)
	{
		Size pick =
			pg_prng_uint64_range(&sorting->order->pivots, i, group.count - 1);

		runsort_entries_swap(&group.entries[i], &group.entries[pick]);
	}
	insertion_sort(sorting, runsort_group_part(group, 0, samples));
	runsort_entries_swap(&group.entries[0], &group.entries[samples / 2]);
}

/*
 * Quicksort by the comparator of the group's first key, which is never NULL.
 * The rows equal to a pivot are done with that key at once, so duplicates make
 * the sort faster, and go on to the next key, which may be binary again.
 */
void
runsort_group_partition(RunsortSorting *sorting, RunsortGroup group)
{
	RunsortOrder *order = sorting->order;
	RunsortOrderKey *key = &order->keys[group.key];

	while (runsort_group_matters(sorting, group))
	{
		RunsortEntry *entries = group.entries;
		Size less = 0;
		Size greater = group.count;
		RunsortGroup equal;
		RunsortGroup smaller;
		Datum pivot;

		if (group.count <= MAX_INSERTION)
		{
			insertion_sort(sorting, group);
			return;
		}

		choose_pivot(sorting, group);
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
					runsort_group_prefetch(sorting,
										   entries[greater - PREFETCH_ROWS]);
				continue;
			}
			if (result < 0)
				runsort_entries_swap(&entries[less++], &entries[next]);
			prefetch_ahead(sorting, group, next++);
		}

		equal = runsort_group_part(group, less, greater);
		equal.key++;
		runsort_group_sort(sorting, equal);

		/* Recurse into the smaller side only, to bound the stack. */
		if (less < group.count - greater)
		{
			smaller = runsort_group_part(group, 0, less);
			group = runsort_group_part(group, greater, group.count);
		}
		else
		{
			smaller = runsort_group_part(group, greater, group.count);
			group = runsort_group_part(group, 0, less);
		}
		check_stack_depth();
		runsort_group_partition(sorting, smaller);
	}
}

/* Sort the group, if its rows fall and its ties are in order. */
static bool
reverse_if_falling(RunsortSorting *sorting, RunsortGroup group)
{
	Size first_tied = 0;

	for (Size i = 1; i < group.count; i++)
	{
		const char *a =
			runsort_batch_row(&sorting->batch, group.entries[i - 1]);
		const char *b = runsort_batch_row(&sorting->batch, group.entries[i]);
		int result = runsort_order_compare(sorting->order, group.key, a, b);

		CHECK_FOR_INTERRUPTS();
		if (result < 0 || (result == 0 && a > b))
			return false;
		if (result > 0)
		{
			/* Ties are reversed twice, and so stay as they are. */
			runsort_kernel_reverse(group.entries + first_tied, i - first_tied);
			first_tied = i;
		}
	}
	runsort_kernel_reverse(group.entries + first_tied,
						   group.count - first_tied);
	runsort_kernel_reverse(group.entries, group.count);
	return true;
}

/*
 * Compare neighbours, moving both rows of any pair that is out of order to the
 * end of the group.  That moves at most twice the rows that it must.  Returns
 * the number left in front, all proved to be in order, or -1 as soon as the
 * strays are more than "allowed" plus one in "rows_per_stray" of those seen.
 * An entry with the bit "proved" is known to follow the one before it.
 */
static int64
set_strays_aside(RunsortSorting *sorting, RunsortGroup group, Size allowed,
				 Size rows_per_stray, uint64 proved)
{
	uint64 trusted = proved;
	RunsortEntry *entries = group.entries;
	Size kept = 0;

	for (Size next = 0; next < group.count; next++)
	{
		CHECK_FOR_INTERRUPTS();
		if (next + PREFETCH_ROWS < group.count &&
			!(entries[next + PREFETCH_ROWS] & proved))
			prefetch_ahead(sorting, group, next);
		if (kept == 0 || (entries[next] & trusted) ||
			precedes(sorting, group.key, entries[kept - 1], entries[next]))
		{
			runsort_entries_swap(&entries[kept++], &entries[next]);
			trusted = proved;
		}
		else
		{
			trusted = 0;
			kept--;
			if (next + 1 - kept > allowed + next / rows_per_stray)
				return -1;
		}
	}
	return (int64) kept;
}

/* Merge the strays after the first "sorted" rows of a group into those rows. */
static void
merge_strays(RunsortSorting *sorting, RunsortGroup group, Size sorted)
{
	RunsortEntry *held = sorting->scratch.words;

	Assert(sorting->scratch.length > 0);
	while (sorted < group.count)
	{
		Size count = Min(group.count - sorted, sorting->scratch.length);
		Size unmoved = sorted;

		runsort_group_partition(
			sorting, runsort_group_part(group, sorted, sorted + count));
		memcpy(held, group.entries + sorted, count * sizeof(RunsortEntry));
		sorted += count;

		for (; count > 0; count--)
		{
			Size place =
				count_preceding(sorting, runsort_group_part(group, 0, unmoved),
								held[count - 1]);

			CHECK_FOR_INTERRUPTS();
			memmove(group.entries + place + count, group.entries + place,
					(unmoved - place) * sizeof(RunsortEntry));
			group.entries[place + count - 1] = held[count - 1];
			unmoved = place;
		}
	}
}

/*
 * Sort a group whose first key is never NULL and has no exact codec.  Whatever
 * the route, the comparator has the last word on every row.
 */
void
runsort_group_sort_inexact(RunsortSorting *sorting, RunsortGroup group)
{
	bool guess = sorting->order->keys[group.key].key.codec != NULL &&
				 group.count >= MIN_GUESSED;
	RunsortSorting whole = *sorting;
	int64 sorted;

	if (group.count <= MAX_INSERTION)
	{
		insertion_sort(sorting, group);
		return;
	}
	if (reverse_if_falling(sorting, group))
		return;

	/* A proof by neighbours needs every row in its place, wanted or not. */
	whole.wanted = group.entries;
	whole.wanted_end = group.entries + group.count;

	sorted = set_strays_aside(
		sorting, group, 0,
		guess ? ROWS_PER_STRAY_GUESSED : ROWS_PER_STRAY_COMPARED, 0);
	if (sorted < 0 && guess)
	{
		runsort_group_guess(&whole, group);
		sorted = set_strays_aside(sorting, group, group.count / 8,
								  ROWS_PER_STRAY_COMPARED,
								  runsort_group_proved_bit(sorting));
		sorting->order->repaired_rows += (int64) group.count - Max(sorted, 0);
	}

	if (sorted < 0)
		runsort_group_partition(sorting, group);
	else
		merge_strays(&whole, group, sorted);
}
