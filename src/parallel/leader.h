/*
 * leader.h
 *	  The leader's part in a parallel sort, for queries and builds alike.
 */
#ifndef RUNSORT_PARALLEL_LEADER_H
#define RUNSORT_PARALLEL_LEADER_H

#include "parallel/tuple_stream.h"

/* The queues from a sort's workers. */
typedef struct RunsortWorkers
{
	TupleQueueReader **queues;
	RunsortTupleStream *streams; /* room for one each, until the sort ends */
	int count;
	Size queue_size;
	TupleDesc desc; /* if a worker that took no offer sends tuples; or NULL */
} RunsortWorkers;

/* Add the workers' rows to a sort that has the leader's own. */
extern void runsort_leader_gather(Runsort *sort, const RunsortWorkers *workers);

#endif /* RUNSORT_PARALLEL_LEADER_H */
