/*
 * tuple_stream.h
 *	  A stream of the engine's, carried by a parallel worker's tuple queue.
 */
#ifndef RUNSORT_PARALLEL_TUPLE_STREAM_H
#define RUNSORT_PARALLEL_TUPLE_STREAM_H

#include "executor/tqueue.h"

#include "engine/runsort.h"

/* The size of a parallel query's queues, which execParallel.c keeps private. */
#define RUNSORT_QUERY_QUEUE_SIZE ((Size) 65536)

/* The receiving end. */
typedef struct RunsortTupleStream
{
	RunsortStream stream;
	TupleQueueReader *queue;
	const char *unread; /* of the last message */
	Size unread_size;
} RunsortTupleStream;

/* In a worker: send all of a sort's rows into its queue. */
extern void runsort_tuple_stream_send(Runsort *sort, DestReceiver *queue);

/* A worker's next tuple, or NULL if it has gone.  Raises its error, if any. */
extern MinimalTuple runsort_tuple_queue_next(TupleQueueReader *queue);

/* If a worker's first tuple starts a stream, set it up and return true. */
extern bool runsort_tuple_stream_accept(RunsortTupleStream *stream,
										TupleQueueReader *queue,
										Size queue_size, MinimalTuple tuple);

#endif /* RUNSORT_PARALLEL_TUPLE_STREAM_H */
