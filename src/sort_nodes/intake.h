/*
 * intake.h
 *	  Feeding a plan node's rows to the engine.
 */
#ifndef RUNSORT_SORT_NODES_INTAKE_H
#define RUNSORT_SORT_NODES_INTAKE_H

#include "nodes/execnodes.h"

#include "engine/runsort.h"
#include "heap/reader.h"

/* Set "child" and zero the rest.  It serves every rescan of that child. */
typedef struct RunsortIntake
{
	PlanState *child;
	bool examined;
	RunsortHeapReader *reader; /* if it can stand in for the projection */
} RunsortIntake;

/* Put all the rows that the child has left. */
extern void runsort_intake_drain(RunsortIntake *intake, Runsort *sort);

#endif /* RUNSORT_SORT_NODES_INTAKE_H */
