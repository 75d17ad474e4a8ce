/*
 * holes.c
 *	  The parts of a file that may be written again.
 */
#include "postgres.h"

#include "engine/runs/holes.h"

/*
 * A merge gives back one growing hole per tape, and its output soon fills
 * them.  If there are more holes than this, the smallest is forgotten.
 */
#define MAX_HOLES 256

/* Smaller holes are not worth a link and a system call. */
#define MIN_HOLE 256

void
runsort_holes_add(RunsortHoles *holes, RunsortExtent hole,
				  MemoryContext context)
{
	int smallest = 0;

	if (holes->extents == NULL)
		holes->extents =
			MemoryContextAlloc(context, MAX_HOLES * sizeof(RunsortExtent));

	/* Take in the neighbours on either side. */
	for (int i = holes->count - 1; i >= 0; i--)
	{
		RunsortExtent other = holes->extents[i];

		Assert(other.offset + other.length <= hole.offset ||
			   hole.offset + hole.length <= other.offset);
		if (other.offset + other.length == hole.offset ||
			hole.offset + hole.length == other.offset)
		{
			hole.offset = Min(hole.offset, other.offset);
			hole.length += other.length;
			holes->extents[i] = holes->extents[--holes->count];
		}
	}

	if (holes->count < MAX_HOLES)
	{
		holes->extents[holes->count++] = hole;
		return;
	}
	for (int i = 1; i < holes->count; i++)
	{
		if (holes->extents[i].length < holes->extents[smallest].length)
			smallest = i;
	}
	if (hole.length > holes->extents[smallest].length)
		holes->extents[smallest] = hole;
}

/* Take the largest hole, if it is worth filling. */
bool
runsort_holes_take(RunsortHoles *holes, RunsortExtent *hole)
{
	RunsortExtent *best = NULL;

	for (int i = 0; i < holes->count; i++)
	{
		if (holes->extents[i].length > (best != NULL ? best->length : MIN_HOLE))
			best = &holes->extents[i];
	}
	if (best == NULL)
		return false;
	*hole = *best;
	*best = holes->extents[--holes->count];
	return true;
}

void
runsort_holes_forget(RunsortHoles *holes)
{
	if (holes->extents != NULL)
		pfree(holes->extents);
	*holes = (RunsortHoles) {0};
}
