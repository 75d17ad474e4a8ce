/*
 * holes.h
 *	  The parts of a file that may be written again.
 */
#ifndef RUNSORT_RUNS_HOLES_H
#define RUNSORT_RUNS_HOLES_H

typedef struct RunsortExtent
{
	int64 offset;
	int64 length;
} RunsortExtent;

/* Zero it to start. */
typedef struct RunsortHoles
{
	RunsortExtent *extents; /* allocated with the first */
	int count;
} RunsortHoles;

extern void runsort_holes_add(RunsortHoles *holes, RunsortExtent hole,
							  MemoryContext context);
extern bool runsort_holes_take(RunsortHoles *holes, RunsortExtent *hole);
extern void runsort_holes_forget(RunsortHoles *holes);

#endif /* RUNSORT_RUNS_HOLES_H */
