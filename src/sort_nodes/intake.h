/*
 * intake.h
 *	  Feeding a plan node's rows to the engine.
 */
#ifndef RUNSORT_SORT_NODES_INTAKE_H
#define RUNSORT_SORT_NODES_INTAKE_H

#include "nodes/execnodes.h"

#include "engine/runsort.h"
#include "heap/reader.h"

/* It serves every rescan of the child. */
typedef struct RunsortIntake
{
	PlanState *child;
	RunsortRowForm form; /* that its sorts must have */
	int first_key;		 /* in the child's columns, from 0 */

	/* For a sequential scan that only picks out columns of its table. */
	bool examined;
	bool by_page;
	RunsortHeapReader *reader;	   /* NULL if we take its tuples whole */
	RunsortHeapReader *key_reader; /* NULL until a top-N sort needs it */
} RunsortIntake;

/* For a Sort or an Incremental Sort.  Parallel processes get the same form. */
extern void runsort_intake_init(RunsortIntake *intake, PlanState *sort_state);

/* Put all the rows that the child has left. */
extern void runsort_intake_drain(RunsortIntake *intake, Runsort *sort);

/* Put one row, from any slot with the child's columns. */
extern void runsort_intake_put(const RunsortIntake *intake, Runsort *sort,
							   TupleTableSlot *slot);

#endif /* RUNSORT_SORT_NODES_INTAKE_H */
