/*
 * call_memory.h
 *	  Freeing what a type's functions leave behind.
 *
 * A function that detoasts an argument need not free the copy, and even a value
 * with a short header, as ours have, may take one.  So every such call is made
 * in a memory context that holds nothing else.
 */
#ifndef RUNSORT_CALL_MEMORY_H
#define RUNSORT_CALL_MEMORY_H

#include "utils/memutils.h"

/* Blocks that doubled in size would soon outgrow the cost model's allowance. */
#define RUNSORT_CONTEXT_SIZES \
	ALLOCSET_DEFAULT_MINSIZE, ALLOCSET_DEFAULT_INITSIZE, \
		ALLOCSET_DEFAULT_INITSIZE

/* Cheap enough to follow every call, as a plain reset is not. */
static inline void
runsort_call_memory_trim(MemoryContext context)
{
	if (unlikely(context->mem_allocated > (Size) 2 * ALLOCSET_DEFAULT_INITSIZE))
		MemoryContextReset(context);
}

#endif /* RUNSORT_CALL_MEMORY_H */
