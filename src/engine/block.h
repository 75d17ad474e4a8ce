/*
 * block.h
 *	  Reading a sort forwards, a row at a time, at the cost of reading in bulk.
 */
#ifndef RUNSORT_ENGINE_BLOCK_H
#define RUNSORT_ENGINE_BLOCK_H

#include "engine/runsort.h"

/* Keeps the block of very wide rows small. */
#define RUNSORT_BLOCK_VALUES 1024

/* Rows that have been fetched, and are still to be read. */
typedef struct RunsortBlock
{
	Datum *values; /* of the current row */
	bool *isnull;
	const uint8 *relation; /* if the groups are marked */
	int unread;
	int width;
	int capacity;
	Datum *all_values;
	bool *all_isnull;
	uint8 all_relations[RUNSORT_BLOCK_ROWS];
} RunsortBlock;

/* For rows of "width" values.  It lives in the current memory context. */
static inline void
runsort_block_init(RunsortBlock *block, int width)
{
	block->unread = 0;
	block->width = width;
	block->capacity = Min(RUNSORT_BLOCK_VALUES / width + 1, RUNSORT_BLOCK_ROWS);
	block->all_values = palloc((Size) block->capacity * width * sizeof(Datum));
	block->all_isnull = palloc((Size) block->capacity * width * sizeof(bool));
}

/* Drop the unread rows, as is needed after any other call on their sort. */
static inline void
runsort_block_clear(RunsortBlock *block)
{
	block->unread = 0;
}

/* Make the next row current.  Returns false at the end. */
static inline bool
runsort_block_next(RunsortBlock *block, Runsort *sort)
{
	if (likely(block->unread > 0))
	{
		block->values += block->width;
		block->isnull += block->width;
		block->relation++;
	}
	else
	{
		block->values = block->all_values;
		block->isnull = block->all_isnull;
		block->relation = block->all_relations;
		block->unread = runsort_get_many(sort, block->values, block->isnull,
										 block->all_relations, block->capacity);
		if (block->unread == 0)
			return false;
	}
	block->unread--;
	return true;
}

#endif /* RUNSORT_ENGINE_BLOCK_H */
