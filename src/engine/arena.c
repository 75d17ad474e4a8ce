/*
 * arena.c
 *	  The one allocation that holds a sort's rows, entries and merge pool.
 */
#include "postgres.h"

#include <sys/mman.h>
#include <unistd.h>

#include "miscadmin.h"
#include "utils/memutils.h"

#include "engine/state.h"

#define MIN_ARENA_SIZE ((Size) 2048)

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
 * A huge page normally costs a tenth of the faults that it replaces, which take
 * about this long.  But if the kernel must compact memory to find one, or a
 * hypervisor must take it back, it costs ten times as much.
 */
#define SMALL_PAGES_MICROSECONDS 800

/* Time saved by quick huge pages excuses this much of slow ones. */
#define MAX_CREDIT_MICROSECONDS 10000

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
	if (size < 7 * RUNSORT_HUGE_PAGE)
		return size;
	return TYPEALIGN_DOWN(RUNSORT_HUGE_PAGE, size + CHUNK_HEADERS) -
		   CHUNK_HEADERS;
}

/* The size that the arena may grow to, or has had to for the sake of a row. */
Size
runsort_arena_limit(const Runsort *sort)
{
	return Max(round_to_huge_pages(sort->budget.arena), sort->arena_size);
}

/* Page faults and TLB misses take much of a large sort's time. */
static inline bool
wants_huge_pages(const Runsort *sort)
{
	return sort->arena_size >= RUNSORT_HUGE_PAGE && sort->huge_page_credit >= 0;
}

/* Only advice: the sort is the same without it. */
static void
advise_on_pages(const Runsort *sort)
{
#ifdef MADV_HUGEPAGE
	Size before = (uintptr_t) sort->arena % sysconf(_SC_PAGESIZE);

	if (sort->arena_size >= RUNSORT_HUGE_PAGE)
		(void) madvise(sort->arena - before, before + sort->arena_size,
					   wants_huge_pages(sort) ? MADV_HUGEPAGE :
												MADV_NOHUGEPAGE);
#endif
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
next_step(const Runsort *sort, Size size)
{
	Size limit = runsort_arena_limit(sort);
	Size step = limit;

	while (previous_step(step, limit) >= Max(size, MIN_ARENA_SIZE))
		step = previous_step(step, limit);

	/* One large row says nothing of how many will follow. */
	if (size > Max(2 * sort->arena_size, MAX_DOUBLED))
		step = Min(step, size + size / 16);
	return step;
}

static void
adopt(Runsort *sort, char *arena, Size size)
{
	sort->arena = arena;
	sort->arena_size = size;
	advise_on_pages(sort);
}

static void
resize(Runsort *sort, Size size)
{
	char *arena;

	if (sort->top == 0)
	{
		runsort_arena_release(sort, 0);
		arena = MemoryContextAllocHuge(sort->context, size + RUNSORT_ROW_SLACK);
	}
	else
		arena = repalloc_huge(sort->arena, size + RUNSORT_ROW_SLACK);
	adopt(sort, arena, size);
}

/*
 * Grow the arena to at least "size", or as far as the limit allows.  Returns
 * false if it did not change.  If the system refuses the memory, what we have
 * becomes the limit.
 */
bool
runsort_arena_grow(Runsort *sort, Size size)
{
	Size step;
	char *arena;

	if (sort->arena_size >= Min(size, runsort_arena_limit(sort)))
		return false;
	step = next_step(sort, size);

	/* No sort can make do with less than this. */
	if (sort->arena_size < RUNSORT_MIN_ARENA)
	{
		resize(sort, step);
		return true;
	}

	arena = runsort_try_repalloc_huge(sort->arena, step + RUNSORT_ROW_SLACK);
	if (arena != NULL)
		adopt(sort, arena, step);
	else
	{
		runsort_cost_limit_arena(&sort->budget, sort->arena_size);
		runsort_trace(sort, "was refused more than %zu kB",
					  sort->arena_size / 1024);
	}
	return arena != NULL;
}

/* Give back what lies past "end", if that is much.  The arena may move. */
void
runsort_arena_shrink(Runsort *sort, const char *end)
{
	Size size = end - sort->arena;

	if (sort->arena_size - size > MAX_UNUSED)
		resize(sort, size);
}

/* Give an empty arena this size: past the limit, if large rows need that. */
void
runsort_arena_replace(Runsort *sort, Size size)
{
	Assert(sort->top == 0);
	resize(sort, size);
}

/*
 * Prepare to use a free part of the arena.  Its huge pages are faulted in here,
 * against the clock, so that we can give up on them if they are slow to come.
 */
void
runsort_arena_touch(Runsort *sort, char *start, const char *end)
{
	char *at = Max(start, sort->arena + sort->arena_touched);

	while (at < end && wants_huge_pages(sort))
	{
		instr_time before;
		instr_time spent;

		CHECK_FOR_INTERRUPTS();
		INSTR_TIME_SET_CURRENT(before);
		*(volatile char *) at = 0;
		INSTR_TIME_SET_CURRENT(spent);
		INSTR_TIME_SUBTRACT(spent, before);

		sort->huge_page_credit =
			Min(sort->huge_page_credit + SMALL_PAGES_MICROSECONDS,
				MAX_CREDIT_MICROSECONDS) -
			(int64) INSTR_TIME_GET_MICROSEC(spent);
		if (sort->huge_page_credit < 0)
		{
			runsort_trace(sort, "gave up on huge pages");
			advise_on_pages(sort);
		}
		at = (char *) TYPEALIGN(RUNSORT_HUGE_PAGE, at + 1);
		sort->arena_touched = at - sort->arena;
	}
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
	sort->arena_touched = 0;
}
