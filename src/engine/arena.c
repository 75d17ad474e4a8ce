/*
 * arena.c
 *	  The one allocation that holds a sort's rows, entries and merge pool.
 */
#include "postgres.h"

#include <sys/mman.h>
#include <unistd.h>

#include "utils/memutils.h"

#include "engine/state.h"

#define MIN_ARENA_SIZE ((Size) 2048)

/*
 * The sizes are the limit divided by powers of this.  Even if realloc copies,
 * the old and the new rows together then stay within the limit.
 */
#define GROWTH 4

/* Scratch space gets at least this part of the arena. */
#define SCRATCH_SHARE 64

#define HUGE_PAGE ((Size) 2 << 20)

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
	if (size < 7 * HUGE_PAGE)
		return size;
	return TYPEALIGN_DOWN(HUGE_PAGE, size + CHUNK_HEADERS) - CHUNK_HEADERS;
}

/* The size that the arena may grow to, or has had to for the sake of a row. */
Size
runsort_arena_limit(const Runsort *sort)
{
	return Max(round_to_huge_pages(sort->budget.arena), sort->arena_size);
}

/* Page faults and TLB misses would otherwise take half of a large sort's time.
 */
static void
ask_for_huge_pages(char *start, Size size)
{
#ifdef MADV_HUGEPAGE
	Size before = (uintptr_t) start % sysconf(_SC_PAGESIZE);

	/* Only advice: the sort is the same without it. */
	if (size >= HUGE_PAGE)
		(void) madvise(start - before, before + size, MADV_HUGEPAGE);
#endif
}

static void
resize(Runsort *sort, Size size)
{
	if (sort->top == 0)
		runsort_arena_release(sort, 0);
	if (sort->arena == NULL)
		sort->arena =
			MemoryContextAllocHuge(sort->context, size + RUNSORT_ROW_SLACK);
	else
		sort->arena = repalloc_huge(sort->arena, size + RUNSORT_ROW_SLACK);
	sort->arena_size = size;
	ask_for_huge_pages(sort->arena, size);
}

/*
 * Grow the arena to at least "size", or as far as the limit allows.  Returns
 * false if it did not change.
 */
bool
runsort_arena_grow(Runsort *sort, Size size)
{
	Size step = runsort_arena_limit(sort);

	if (sort->arena_size >= Min(size, step))
		return false;
	while (round_to_huge_pages(step / GROWTH) >= Max(size, MIN_ARENA_SIZE))
		step = round_to_huge_pages(step / GROWTH);
	resize(sort, step);
	return true;
}

/* Give an empty arena this size: past the limit, if large rows need that. */
void
runsort_arena_replace(Runsort *sort, Size size)
{
	Assert(sort->top == 0);
	resize(sort, size);
}

/* Record that the arena has been used up to "end", and all else allocated. */
void
runsort_arena_note_use(Runsort *sort, const void *end)
{
	Size used =
		Max(sort->arena_used, (Size) ((const char *) end - sort->arena));
	Size others =
		MemoryContextMemAllocated(sort->context, true) - sort->arena_size;

	sort->arena_used = used;
	sort->stats.peak_memory =
		Max(sort->stats.peak_memory, (int64) (used + others));
}

/* Free the arena if it is larger than "keep". */
void
runsort_arena_release(Runsort *sort, Size keep)
{
	if (sort->arena_size <= keep)
		return;
	pfree(sort->arena);
	sort->arena = NULL;
	sort->arena_size = 0;
}
