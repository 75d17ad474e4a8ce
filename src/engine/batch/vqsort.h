/*
 * vqsort.h
 *	  The C face of Highway's vectorised quicksort.
 */
#ifndef RUNSORT_BATCH_VQSORT_H
#define RUNSORT_BATCH_VQSORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C"
{
#endif

	/* The instruction set of vqsort, or NULL if it must not be called. */
	extern const char *runsort_vqsort_choose_target(bool at_most_avx2);

	extern void runsort_vqsort(uint64_t *keys, size_t count);

#ifdef __cplusplus
}
#endif

#endif /* RUNSORT_BATCH_VQSORT_H */
