/*
 * tuple_stream.h
 *	  A stream of the engine's, carried by a parallel query's tuple queue.
 */
#ifndef RUNSORT_TUPLE_STREAM_H
#define RUNSORT_TUPLE_STREAM_H

#include "executor/execParallel.h"
#include "executor/tqueue.h"

#include "engine/runsort.h"

/* The receiving end. */
typedef struct RunsortTupleStream
{
	RunsortStream stream;
	ParallelExecutorInfo *parallel;
	int worker;
	const char *unread; /* of the last message */
	Size unread_size;
} RunsortTupleStream;

/* In a worker: send all of a sort's rows to the query's destination. */
extern void runsort_tuple_stream_send(Runsort *sort, DestReceiver *queue);

/* If a worker's first tuple starts a stream, set it up and return true. */
extern bool runsort_tuple_stream_accept(RunsortTupleStream *stream,
										ParallelExecutorInfo *parallel,
										int worker, MinimalTuple tuple);

#endif /* RUNSORT_TUPLE_STREAM_H */
