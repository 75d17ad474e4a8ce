/*
 * sieve.h
 *	  For a sort with a quota: knowing new rows' groups by their hashes.
 */
#ifndef RUNSORT_BATCH_SIEVE_H
#define RUNSORT_BATCH_SIEVE_H

#include "engine/batch/order.h"
#include "engine/row/new_row.h"

/* Set the first two fields and zero the rest. */
typedef struct RunsortSieve
{
	RunsortOrder *order;
	MemoryContext context;
	RunsortQuota quota;
	Size memory;
	struct sightings_hash *table; /* NULL while it is empty */

	/* It holds cutoffs, or else a census. */
	bool has_cutoffs;
	int64 seen_once;
	int64 seen_again;
} RunsortSieve;

extern void runsort_sieve_begin(RunsortSieve *sieve, RunsortQuota quota,
								Size memory);
extern void runsort_sieve_clear(RunsortSieve *sieve);

/* The census.  Samples must be drawn at random. */
extern void runsort_sieve_sample(RunsortSieve *sieve, const RunsortNewRow *row);
extern double runsort_sieve_estimate_groups(const RunsortSieve *sieve);

/* Replace all that it holds by room for the cutoffs of so many groups. */
extern void runsort_sieve_expect_cutoffs(RunsortSieve *sieve, Size groups);

/* The row must stay at this offset from what is passed as "base". */
extern void runsort_sieve_add_cutoff(RunsortSieve *sieve, const char *base,
									 Size offset);

#define RUNSORT_SIEVE_ROWS 64

/* Drop the rows that it rejects from a list of at most so many. */
extern int runsort_sieve_filter(RunsortSieve *sieve, const char *base,
								RunsortNewRow *rows, int count);

#endif /* RUNSORT_BATCH_SIEVE_H */
