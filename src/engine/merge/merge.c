/*
 * merge.c
 *	  Merging runs, a batch of rows at a time.
 *
 * The bound of a batch is the least of the windows' last rows: no row outside
 * the windows can come before it.  The batch takes from each window the rows
 * up to the bound, and is sorted like a small run.  Bounds are found with the
 * comparators, so they hold whatever keys the batch is then sorted by.
 *
 * Sorted input and heavy duplicates make runs take turns rather than
 * interleave.  Runs that have nothing to give therefore wait in a heap, and a
 * batch costs time only for those that take part.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "engine/merge/merge.h"

/* Making a plain guess and proving it costs about so many comparisons a row. */
#define GUESS_COST 2

/* A tree does not tell what ties would cost, so the record fades meanwhile. */
#define TIE_COST_KEPT 0.97

static inline const char *
first_row(const RunsortMerge *merge, const RunsortPartition *partition)
{
	return runsort_pool_row(&merge->pool, partition, 0);
}

static inline bool
starts_before(RunsortMerge *merge, const RunsortPartition *a,
			  const RunsortPartition *b)
{
	return runsort_order_precedes(merge->order, 0, first_row(merge, a),
								  first_row(merge, b));
}

/* Put a run in the heap, through a vacancy at "at" that may only rise. */
static void
sift_up(RunsortMerge *merge, int at, RunsortPartition *partition)
{
	RunsortPartition **heap = merge->waiting;

	for (; at > 0 && starts_before(merge, partition, heap[(at - 1) / 2]);
		 at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = partition;
}

static RunsortPartition *
stop_waiting(RunsortMerge *merge)
{
	RunsortPartition **heap = merge->waiting;
	RunsortPartition *first = heap[0];
	int count = --merge->nwaiting;
	int at = 0;

	for (int child = 1; child < count; at = child, child = 2 * at + 1)
	{
		if (child + 1 < count &&
			starts_before(merge, heap[child + 1], heap[child]))
			child++;
		heap[at] = heap[child];
	}
	sift_up(merge, at, heap[count]);
	return first;
}

void
runsort_merge_begin(RunsortMerge *merge, RunsortOrder *order,
					const RunsortPoolPlan *plan, int64 rows_wanted)
{
	runsort_pool_init(&merge->pool, &order->layout, plan);
	merge->order = order;
	merge->rows_wanted = rows_wanted;
	merge->active = merge->pool.lists;
	merge->nactive = plan->nruns;
	merge->waiting = merge->pool.lists + plan->nruns;
	merge->nwaiting = 0;
	for (int i = 0; i < plan->nruns; i++)
		merge->active[i] = &merge->pool.partitions[i];
}

/* The last row that a batch may take, and whose it is.  NULL is no bound. */
typedef struct Bound
{
	const char *row;
	const RunsortPartition *partition;
} Bound;

static inline bool
within(RunsortMerge *merge, const char *row, Bound bound)
{
	return bound.row == NULL ||
		   runsort_order_precedes(merge->order, 0, row, bound.row);
}

static void
activate(RunsortMerge *merge, RunsortPartition *partition, Bound *bound)
{
	const char *last =
		runsort_pool_row(&merge->pool, partition, partition->nrows - 1);

	CHECK_FOR_INTERRUPTS();
	merge->active[merge->nactive++] = partition;

	/* A window that holds the whole rest of its run hides nothing. */
	if (partition->unlisted_rows > 0 && within(merge, last, *bound))
		*bound = (Bound) {last, partition};
}

/* Fill the windows, and decide which runs may have rows for the next batch. */
static Bound
find_bound(RunsortMerge *merge)
{
	int nprevious = merge->nactive;
	Bound bound = {NULL};

	merge->nactive = 0;
	for (int i = 0; i < nprevious; i++)
	{
		RunsortPartition *partition = merge->active[i];

		runsort_pool_advance(&merge->pool, partition);
		if (partition->nrows > 0)
			activate(merge, partition, &bound);
	}
	while (merge->nwaiting > 0 &&
		   within(merge, first_row(merge, merge->waiting[0]), bound))
		activate(merge, stop_waiting(merge), &bound);
	return bound;
}

static int
count_within(RunsortMerge *merge, const RunsortPartition *partition,
			 Bound bound)
{
	int low = 0;
	int high = partition->nrows;

	/* Ask no comparator, so that even a faulty one cannot stall the merge. */
	if (bound.row == NULL || bound.partition == partition)
		return high;

	while (low < high)
	{
		int middle = low + (high - low) / 2;

		if (within(merge, runsort_pool_row(&merge->pool, partition, middle),
				   bound))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Decide how many rows each run gives.  Those that give none go to wait. */
static void
take_rows(RunsortMerge *merge, Bound bound)
{
	int ncandidates = merge->nactive;

	merge->nactive = 0;
	for (int i = 0; i < ncandidates; i++)
	{
		RunsortPartition *partition = merge->active[i];

		CHECK_FOR_INTERRUPTS();
		partition->taken = count_within(merge, partition, bound);
		if (partition->taken > 0)
			merge->active[merge->nactive++] = partition;
		else
			sift_up(merge, merge->nwaiting++, partition);
	}
}

/* Sorting the batch afresh is fastest, unless that would compare more. */
static bool
prefers_tree(RunsortMerge *merge)
{
	for (int i = 0; i < merge->order->nkeys; i++)
	{
		RunsortKey *key = &merge->order->keys[i].key;

		if (runsort_key_is_exact(key))
			continue;
		if (!runsort_key_is_worth_guessing(key) ||
			log2(merge->nactive) <
				GUESS_COST + key->encode_cost + key->tie_cost)
		{
			key->tie_cost *= TIE_COST_KEPT;
			return true;
		}
	}
	return false;
}

static void
list_taken_rows(RunsortMerge *merge)
{
	RunsortBatch *batch = &merge->pool.batch;

	batch->count = 0;
	for (int i = 0; i < merge->nactive; i++)
	{
		const RunsortPartition *partition = merge->active[i];
		RunsortEntry first_ref =
			runsort_pool_first_ref(&merge->pool, partition);
		RunsortEntry *entries = batch->entries + batch->count;
		const uint32 *window = partition->window;
		int taken = partition->taken;

		for (int j = 0; j < taken; j++)
			entries[j] = first_ref + window[j];
		batch->count += taken;
	}
}

bool
runsort_merge_next(RunsortMerge *merge, RunsortBatch *batch)
{
	RunsortPool *pool = &merge->pool;

	MemoryContextReset(merge->order->call_context);
	if (merge->rows_wanted == 0)
		return false;
	take_rows(merge, find_bound(merge));
	if (merge->nactive == 0)
		return false;

	if (merge->nactive > 1 && prefers_tree(merge))
		runsort_losers_merge(merge->order, pool, merge->active, merge->nactive);
	else
	{
		list_taken_rows(merge);
		if (merge->nactive > 1)
			runsort_order_sort(merge->order, &pool->batch, 0, pool->batch.count,
							   pool->scratch);
	}

	Assert(pool->batch.count > 0 && pool->batch.count <= pool->scratch.length);
	*batch = pool->batch;
	batch->count = Min(batch->count, (uint64) merge->rows_wanted);
	merge->rows_wanted -= (int64) batch->count;
	return true;
}
