/*
 * by_guess.c
 *	  Finding a guess that is good enough for a span.
 *
 * The rows that a proof finds misplaced are shown to the codec.  If they are
 * many, the span is guessed again: with what the codec learnt from them, or
 * else with its next best guess.  A large span tries all that on samples first.
 *
 * A key's trust carries the outcome to later spans, runs and merges.  Large
 * spans outweigh small ones, so that one odd group does not end the guessing.
 */
#include "postgres.h"

#include "engine/batch/span.h"

/* A key that has guessed so many rows well needs no sample. */
#define MAX_TRUST 2048

/* A key that was given up is tried again after this many times the rows. */
#define REST_PER_FAILURE 16

#define MIN_SAMPLED 2048
#define ROWS_PER_SAMPLED 64
#define MAX_FIRST_SAMPLE 2048

/* Samples double while they teach something, up to this part of the span. */
#define MIN_ROWS_PER_SAMPLED 4

/* With more strays than one in this many rows, guessing again costs less. */
#define ROWS_PER_STRAY 16

/* Bounds the guesses at one span, whatever its codec claims to have learnt. */
#define MAX_CORRECTED_GUESSES 3

static RunsortKey *
first_key(RunsortSorting *sorting, RunsortSpan span)
{
	return &sorting->order->keys[span.key].key;
}

static RunsortProof
guess_and_prove(RunsortSorting *sorting, RunsortSpan span)
{
	sorting->partitioned = 0;
	runsort_span_guess(sorting, span);
	first_key(sorting, span)->tie_cost =
		(double) sorting->partitioned / (double) span.count;
	return runsort_span_prove(sorting, span);
}

static bool
is_good(RunsortProof proof, Size rows)
{
	return proof.sorted >= (int64) (rows - rows / ROWS_PER_STRAY);
}

/* Move rows from all over the span to its front. */
static RunsortSpan
draw_sample(RunsortSorting *sorting, RunsortSpan span, Size count)
{
	for (Size i = 0; i < count; i++)
	{
		Size pick =
			pg_prng_uint64_range(&sorting->order->pivots, i, span.count - 1);

		runsort_entries_swap(&span.entries[i], &span.entries[pick]);
	}
	return runsort_span_part(span, 0, count);
}

/* Have the codec change its kind of guess, if it can. */
static bool
fall_back(RunsortKey *key)
{
	return key->codec->fall_back != NULL && key->codec->fall_back(key);
}

/* Improve the guess on samples.  Returns false if it stays useless. */
static bool
passes_samples(RunsortSorting *sorting, RunsortSpan span)
{
	Size count = Min(span.count / ROWS_PER_SAMPLED, MAX_FIRST_SAMPLE);

	for (;;)
	{
		RunsortProof proof =
			guess_and_prove(sorting, draw_sample(sorting, span, count));

		if (proof.taught)
		{
			count *= 2;
			if (count > span.count / MIN_ROWS_PER_SAMPLED)
				return true;
		}
		else if (is_good(proof, count) || !fall_back(first_key(sorting, span)))
			return proof.sorted >= 0;
	}
}

/* Guess the whole span, until that goes well or there is nothing to change. */
static int64
guess_whole(RunsortSorting *sorting, RunsortSpan span)
{
	RunsortKey *key = first_key(sorting, span);
	int64 rows = (int64) span.count;

	for (int corrected = 0;;)
	{
		RunsortProof proof = guess_and_prove(sorting, span);

		if (is_good(proof, span.count))
		{
			key->trust = Min(key->trust + rows, MAX_TRUST);
			return proof.sorted;
		}
		if (proof.taught && corrected++ < MAX_CORRECTED_GUESSES)
			continue;

		if (key->trust - rows < RUNSORT_MIN_TRUST && fall_back(key))
			key->trust = 0;
		else
		{
			/* A poor guess is still better than none. */
			key->trust -= rows;
			if (proof.sorted >= 0)
				key->trust = Max(key->trust, RUNSORT_MIN_TRUST);
			return proof.sorted;
		}
	}
}

/*
 * Bring most of a span into a proved order, with strays after it.  Returns the
 * number of rows before the strays, or -1 if the comparator must sort them all.
 */
int64
runsort_span_try_guesses(RunsortSorting *sorting, RunsortSpan span)
{
	RunsortKey *key = first_key(sorting, span);
	int64 rows = (int64) span.count;
	int64 sorted = -1;

	if (!runsort_key_is_worth_guessing(key))
	{
		key->trust = Min(key->trust + rows / REST_PER_FAILURE, 0);
		return -1;
	}

	if (key->codec->learn != NULL)
		runsort_span_learn(sorting, span);
	if (span.count < MIN_SAMPLED || key->trust == MAX_TRUST ||
		passes_samples(sorting, span))
		sorted = guess_whole(sorting, span);
	else
		key->trust -= rows;

	*sorting->order->repaired_rows += rows - Max(sorted, 0);
	return sorted;
}
