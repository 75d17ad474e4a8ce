/*
 * span.h
 *	  What the two halves of sorting a batch share.
 *
 * A span is a stretch of a batch's entries whose rows are equal so far.
 * by_key.c splits spans by key bits, and by_comparator.c by comparing.  Each
 * hands the spans that it cannot finish to the other.
 */
#ifndef RUNSORT_BATCH_SPAN_H
#define RUNSORT_BATCH_SPAN_H

#include "engine/batch/order.h"

/* One call of runsort_order_sort(). */
typedef struct RunsortSorting
{
	RunsortOrder *order;
	RunsortBatch batch;
	RunsortScratch scratch;
	RunsortEntry *wanted;
	RunsortEntry *wanted_end;
	bool guessing;	   /* is the order being made still to be proved? */
	int depth;		   /* of spans within spans */
	int64 partitioned; /* rows that quicksort found unequal to a pivot */
} RunsortSorting;

/* The rows of the span are equal on the keys before "key". */
typedef struct RunsortSpan
{
	RunsortEntry *entries;
	Size count;
	int key;
} RunsortSpan;

/* What the comparator made of a guessed order. */
typedef struct RunsortProof
{
	int64 sorted; /* the rows before the strays; -1 if those are too many */
	bool taught;  /* did the codec learn from the strays? */
} RunsortProof;

/* by_key.c */
extern void runsort_span_sort(RunsortSorting *sorting, RunsortSpan span);
extern void runsort_span_learn(RunsortSorting *sorting, RunsortSpan span);
extern void runsort_span_guess(RunsortSorting *sorting, RunsortSpan span);

/* by_comparator.c */
extern void runsort_span_sort_inexact(RunsortSorting *sorting,
									  RunsortSpan span);
extern void runsort_span_quicksort(RunsortSorting *sorting, RunsortSpan span);
extern void runsort_span_sort_plainly(RunsortSorting *sorting,
									  RunsortSpan span);
extern RunsortProof runsort_span_prove(RunsortSorting *sorting,
									   RunsortSpan span);

/* by_guess.c */
extern int64 runsort_span_try_guesses(RunsortSorting *sorting,
									  RunsortSpan span);

static inline RunsortSpan
runsort_span_part(RunsortSpan span, Size first, Size end)
{
	Assert(first <= end && end <= span.count);
	return (RunsortSpan) {span.entries + first, end - first, span.key};
}

/*
 * Key bits never reach the bit above the reference.  After a guess, it marks a
 * row that the comparator has already placed after its predecessor.
 */
static inline uint64
runsort_span_proved_bit(const RunsortSorting *sorting)
{
	return sorting->batch.ref_mask + 1;
}

/* Is there anything to do for this span? */
static inline bool
runsort_span_matters(const RunsortSorting *sorting, RunsortSpan span)
{
	return span.count > 1 && span.entries < sorting->wanted_end &&
		   span.entries + span.count > sorting->wanted;
}

/* Prepare to read a row's keys.  See runsort_batch_prefetch on inlining. */
static pg_attribute_always_inline void
runsort_span_prefetch(const RunsortSorting *sorting, RunsortEntry entry)
{
	const char *row = runsort_batch_row(&sorting->batch, entry);

	__builtin_prefetch(row);
	if (sorting->order->layout.variable)
		__builtin_prefetch(row + RUNSORT_CACHE_LINE - 1);
}

#endif /* RUNSORT_BATCH_SPAN_H */
