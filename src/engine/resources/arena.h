/*
 * arena.h
 *	  The one allocation that holds a sort's rows, entries and merge pool.
 *
 * Rows fill the arena from the bottom, in the order they come.  Above them is
 * always room for an entry per row and some scratch space.  When the input
 * ends, what is free becomes the merge pool.
 *
 * The arena may move as it grows, so until then everything in it is known by
 * its offset.
 */
#ifndef RUNSORT_RESOURCES_ARENA_H
#define RUNSORT_RESOURCES_ARENA_H

#include "engine/batch/batch.h"
#include "engine/resources/job.h"

typedef struct RunsortArena
{
	RunsortJob *job;
	char *base; /* NULL if "size" is 0 */
	Size size;
	Size top;		/* the end of the rows */
	Size most_used; /* in the current sort */
} RunsortArena;

extern void runsort_arena_begin(RunsortArena *arena);
extern void runsort_arena_end(RunsortArena *arena);
extern Size runsort_arena_capacity(Size arena_size);
extern Size runsort_arena_limit(const RunsortArena *arena);
extern bool runsort_arena_grow(RunsortArena *arena, Size size);
extern void runsort_arena_shrink(RunsortArena *arena, const char *end);
extern void runsort_arena_replace(RunsortArena *arena, Size size);
extern int64 runsort_arena_note_use(RunsortArena *arena, const void *end);

/* The memory that rows and their entries take. */
static inline Size
runsort_size_with_entries(Size bytes, int64 rows)
{
	return bytes + rows * sizeof(RunsortEntry);
}

/* Drop the rows from this offset on. */
static inline void
runsort_arena_truncate(RunsortArena *arena, Size offset)
{
	Assert(offset <= arena->top);
	arena->top = offset;
}

/* Take in rows that have been put at the top. */
static inline void
runsort_arena_extend(RunsortArena *arena, Size bytes)
{
	arena->top += bytes;
	Assert(arena->top <= arena->size);
}

/* The free part of the arena starts here. */
static inline RunsortEntry *
runsort_arena_above_rows(const RunsortArena *arena)
{
	return (RunsortEntry *) (arena->base + MAXALIGN(arena->top));
}

#endif /* RUNSORT_RESOURCES_ARENA_H */
