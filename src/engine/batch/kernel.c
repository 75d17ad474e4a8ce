/*
 * kernel.c
 *	  Sorting entries as plain integers.
 *
 * No two entries are equal, since their references differ.  So every kernel
 * gives the same result, stable or not.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"

#include "engine/batch/kernel.h"
#include "engine/batch/vqsort.h"

/* Up to here, insertion beats the set-up of a sorting network. */
#define MAX_INSERTION 12

/* A call of vqsort cannot be cancelled.  This many take 20 to 50 ms. */
#define MAX_UNINTERRUPTED ((Size) 1 << 22)

#define PIVOT_SAMPLES 255

#define ST_SORT portable_sort
#define ST_ELEMENT_TYPE RunsortEntry
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static const char portable_name[] = "portable";

static RunsortKernelLimit kernel_limit = RUNSORT_KERNEL_AUTO;
static const char *kernel_name = NULL; /* until it is first needed */

void
runsort_kernel_set_limit(RunsortKernelLimit limit)
{
	kernel_limit = limit;
	kernel_name = NULL;
}

const char *
runsort_kernel_name(void)
{
#ifdef RUNSORT_WITH_HIGHWAY
	if (kernel_name == NULL && kernel_limit != RUNSORT_KERNEL_PORTABLE)
		kernel_name =
			runsort_vqsort_choose_target(kernel_limit == RUNSORT_KERNEL_AVX2);
#endif
	if (kernel_name == NULL)
		kernel_name = portable_name;
	return kernel_name;
}

static void
insertion_sort(RunsortEntry *entries, Size count)
{
	/* Carrying the larger of each pair along leaves no branch to mispredict. */
	for (Size sorted = 1; sorted < count; sorted++)
	{
		RunsortEntry carried = entries[sorted];

		for (Size i = 0; i < sorted; i++)
		{
			RunsortEntry other = entries[i];

			entries[i] = Min(other, carried);
			carried = Max(other, carried);
		}
		entries[sorted] = carried;
	}
}

/* Move about half the entries, the lower, to the front.  Returns how many. */
static Size
partition(RunsortEntry *entries, Size count)
{
	RunsortEntry samples[PIVOT_SAMPLES];
	Size stride = count / PIVOT_SAMPLES;
	RunsortEntry pivot;
	Size lower = 0;

	for (int i = 0; i < PIVOT_SAMPLES; i++)
		samples[i] = entries[i * stride + murmurhash32(i) % stride];
	portable_sort(samples, PIVOT_SAMPLES);
	pivot = samples[PIVOT_SAMPLES / 2];

	for (Size i = 0; i < count; i++)
	{
		RunsortEntry entry = entries[i];

		CHECK_FOR_INTERRUPTS();
		entries[i] = entries[lower];
		entries[lower] = entry;
		lower += entry < pivot;
	}
	return lower;
}

static void
quicksort(RunsortEntry *entries, Size count)
{
	while (count > MAX_UNINTERRUPTED)
	{
		Size lower = partition(entries, count);

		check_stack_depth();
		quicksort(entries, lower);
		entries += lower;
		count -= lower;
	}

	CHECK_FOR_INTERRUPTS();
#ifdef RUNSORT_WITH_HIGHWAY
	if (runsort_kernel_name() != portable_name)
	{
		runsort_vqsort(entries, count);
		return;
	}
#endif
	portable_sort(entries, count);
}

/* The length of the ascending stretch at the front. */
static Size
count_ascending(const RunsortEntry *entries, Size count)
{
	Size length = 1;

	while (length < count && entries[length - 1] < entries[length])
	{
		CHECK_FOR_INTERRUPTS();
		length++;
	}
	return length;
}

void
runsort_kernel_reverse(RunsortEntry *entries, Size count)
{
	for (Size i = 0; i < count / 2; i++)
	{
		CHECK_FOR_INTERRUPTS();
		runsort_entries_swap(&entries[i], &entries[count - 1 - i]);
	}
}

/* Sort the entries, if their keys fall and their ties are in order. */
static bool
reverse_if_falling(RunsortEntry *entries, Size count, uint64 ref_mask)
{
	bool any_ties = false;

	for (Size i = 1; i < count; i++)
	{
		bool tie = runsort_entries_tie(entries[i - 1], entries[i], ref_mask);

		CHECK_FOR_INTERRUPTS();
		if (tie != (entries[i - 1] < entries[i]))
			return false;
		any_ties |= tie;
	}

	runsort_kernel_reverse(entries, count);
	for (Size first = 0, end = 1; any_ties && first < count; first = end++)
	{
		while (end < count &&
			   runsort_entries_tie(entries[first], entries[end], ref_mask))
		{
			CHECK_FOR_INTERRUPTS();
			end++;
		}
		runsort_kernel_reverse(entries + first, end - first);
	}
	return true;
}

/* The plain two-way merge.  "held" has room for the first "split" entries. */
static void
merge_two(RunsortEntry *entries, Size count, Size split, RunsortEntry *held)
{
	Size left = 0;
	Size right = split;

	memcpy(held, entries, split * sizeof(RunsortEntry));
	while (left < split && right < count)
	{
		bool take_right = entries[right] < held[left];

		CHECK_FOR_INTERRUPTS();
		entries[left + right - split] = Min(entries[right], held[left]);
		right += take_right;
		left += !take_right;
	}
	memcpy(entries + left + right - split, held + left,
		   (split - left) * sizeof(RunsortEntry));
}

/*
 * Sort entries.  Rising input, falling input and two rising halves, which is
 * what a merge of two tapes gives, take linear time.
 */
void
runsort_kernel_sort(RunsortEntry *entries, Size count, uint64 ref_mask,
					RunsortScratch scratch)
{
	Size split;

	if (count <= MAX_INSERTION)
	{
		insertion_sort(entries, count);
		return;
	}

	split = count_ascending(entries, count);
	if (split == count || reverse_if_falling(entries, count, ref_mask))
		return;
	if (split <= scratch.length &&
		count_ascending(entries + split, count - split) == count - split)
		merge_two(entries, count, split, scratch.words);
	else
		quicksort(entries, count);
}

/* Drop the entries' key bits, and put them in the order their rows came. */
void
runsort_kernel_sort_by_ref(RunsortEntry *entries, Size count, uint64 ref_mask,
						   RunsortScratch scratch)
{
	for (Size i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		entries[i] &= ref_mask;
	}
	runsort_kernel_sort(entries, count, ref_mask, scratch);
}
