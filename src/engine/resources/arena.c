/*
 * arena.c
 *	  The one allocation that holds a sort's rows, entries and merge pool.
 */
#include "postgres.h"

#include <sys/mman.h>
#include <unistd.h>

#include "utils/memutils.h"

#include "engine/resources/arena.h"

/* The first arena is small enough for palloc to serve without malloc. */
#define TINY_ARENA ((Size) 1024 - RUNSORT_ROW_SLACK)
#define MIN_ARENA_SIZE ((Size) 4096)

/*
 * The arena grows towards the limit in steps: fourfold while it is small, to
 * spare copying, then double, and then by a quarter, so as to ask for little
 * more than is used.
 */
#define MAX_QUADRUPLED ((Size) 1 << 20)
#define MAX_DOUBLED ((Size) 8 << 20)

/*
 * If realloc copies, the old and the new rows must fit the limit together, so
 * the last step doubles.  Under a limit above this, it remaps them instead.
 */
#define MAX_COPIED ((Size) 80 << 20)

/* A sort that is being read keeps no more than this without using it. */
#define MAX_UNUSED ((Size) 16 << 20)

/* Scratch space gets at least this part of the arena. */
#define SCRATCH_SHARE 64

/*
 * Page faults and TLB misses take much of a large sort's time, so an arena of
 * this size asks for huge pages.  The rows and the entries may each leave one
 * half used, which a smaller arena could not afford.
 */
#define HUGE_PAGE ((Size) 2 << 20)
#define MIN_HUGE_ARENA (7 * HUGE_PAGE)

/* An arena up to this size is kept for the next sort. */
#define MAX_KEPT_ARENA ((Size) 1 << 20)

/* Generously, the headers that palloc and malloc put on a large chunk. */
#define CHUNK_HEADERS 256

/* How much of an arena rows and their entries may fill. */
Size
runsort_arena_capacity(Size arena_size)
{
	return arena_size - arena_size / SCRATCH_SHARE - Min(arena_size / 2, 256);
}

/*
 * The kernel aligns a mapping of whole huge pages, and keeps those pages whole
 * when realloc moves it.  Small arenas would lose too much to the rounding.
 */
static Size
round_to_huge_pages(Size size)
{
	if (size < MIN_HUGE_ARENA)
		return size;
	return TYPEALIGN_DOWN(HUGE_PAGE, size + CHUNK_HEADERS) - CHUNK_HEADERS;
}

/* The size that the arena may grow to, or has had to for the sake of a row. */
Size
runsort_arena_limit(const RunsortArena *arena)
{
	return Max(round_to_huge_pages(arena->job->budget.arena), arena->size);
}

/* Only advice: the sort is the same without it. */
static void
ask_for_huge_pages(const RunsortArena *arena)
{
#ifdef MADV_HUGEPAGE
	Size before = (uintptr_t) arena->base % sysconf(_SC_PAGESIZE);

	(void) madvise(arena->base - before, before + arena->size, MADV_HUGEPAGE);
#endif
}

/* Free the arena if it is larger than "keep". */
static void
release(RunsortArena *arena, Size keep)
{
	if (arena->size <= keep)
		return;
	pfree(arena->base);
	arena->base = NULL;
	arena->size = 0;
}

void
runsort_arena_begin(RunsortArena *arena)
{
	/* The limit may have been lowered since the last sort. */
	release(arena, arena->job->budget.arena);
	arena->top = 0;
	arena->most_used = 0;
}

void
runsort_arena_end(RunsortArena *arena)
{
	release(arena, MAX_KEPT_ARENA);
}

/* The step of growth before this one. */
static Size
previous_step(Size size, Size limit)
{
	if (size <= MAX_QUADRUPLED)
		return size / 4;
	if (size <= MAX_DOUBLED || (size == limit && size <= MAX_COPIED))
		return round_to_huge_pages(size / 2);
	return round_to_huge_pages(size - size / 5);
}

/* The size that the arena should take next, to have at least "size". */
static Size
next_step(const RunsortArena *arena, Size size)
{
	Size limit = runsort_arena_limit(arena);
	Size step = limit;

	if (size <= TINY_ARENA / 2)
		return TINY_ARENA;
	while (previous_step(step, limit) >= Max(size, MIN_ARENA_SIZE))
		step = previous_step(step, limit);

	/* One large row says nothing of how many will follow. */
	if (size > Max(2 * arena->size, MAX_DOUBLED))
		step = Min(step, size + size / 16);
	return step;
}

static void
adopt(RunsortArena *arena, char *base, Size size)
{
	Assert(size >= arena->top);
	arena->base = base;
	arena->size = size;
	if (size + CHUNK_HEADERS >= MIN_HUGE_ARENA)
		ask_for_huge_pages(arena);
}

static void
resize(RunsortArena *arena, Size size)
{
	char *base;

	if (arena->top == 0)
	{
		release(arena, 0);
		base = MemoryContextAllocHuge(arena->job->context,
									  size + RUNSORT_ROW_SLACK);
	}
	else
		base = repalloc_huge(arena->base, size + RUNSORT_ROW_SLACK);
	adopt(arena, base, size);
}

/*
 * Grow the arena to at least "size", or as far as the limit allows.  Returns
 * false if it did not change.  If the system refuses the memory, what we have
 * becomes the limit.
 */
bool
runsort_arena_grow(RunsortArena *arena, Size size)
{
	Size step;
	char *base;

	if (arena->size >= Min(size, runsort_arena_limit(arena)))
		return false;
	step = next_step(arena, size);

	/* No sort can make do with less than this. */
	if (arena->size < RUNSORT_MIN_ARENA)
	{
		resize(arena, step);
		return true;
	}

	base = runsort_try_repalloc_huge(arena->base, step + RUNSORT_ROW_SLACK);
	if (base != NULL)
		adopt(arena, base, step);
	else
	{
		runsort_budget_limit_arena(&arena->job->budget, arena->size);
		runsort_trace(arena->job, "was refused more than %zu kB",
					  arena->size / 1024);
	}
	return base != NULL;
}

/* Give back what lies past "end", if that is much.  The arena may move. */
void
runsort_arena_shrink(RunsortArena *arena, const char *end)
{
	Size size = end - arena->base;

	if (arena->size - size > MAX_UNUSED)
		resize(arena, size);
}

/* Give an empty arena this size: past the limit, if large rows need that. */
void
runsort_arena_replace(RunsortArena *arena, Size size)
{
	Assert(arena->top == 0);
	resize(arena, size);
}

/*
 * Record that the arena has been used up to "end", and all else allocated.
 * Returns the sum.
 */
int64
runsort_arena_note_use(RunsortArena *arena, const void *end)
{
	Size used =
		Max(arena->most_used, (Size) ((const char *) end - arena->base));
	Size others =
		MemoryContextMemAllocated(arena->job->context, true) - arena->size;

	Assert((const char *) end <= arena->base + arena->size);
	arena->most_used = used;
	arena->job->stats.peak_memory =
		Max(arena->job->stats.peak_memory, (int64) (used + others));
	return (int64) (used + others);
}
