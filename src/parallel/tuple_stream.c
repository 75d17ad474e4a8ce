/*
 * tuple_stream.c
 *	  A stream of the engine's, carried by a parallel worker's tuple queue.
 *
 * Each message is a tuple of no columns, which no Sort would return, with some
 * of the stream's bytes after its header.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "executor/executor.h"

#include "compat.h"
#include "parallel/tuple_stream.h"

#define HEADER_SIZE MAXALIGN(SizeofMinimalTupleHeader)

/* Several fit in the queue, so that neither end waits for each. */
#define MESSAGE_SIZE ((Size) 8192)

typedef struct Sender
{
	RunsortStream stream;
	DestReceiver *queue;
	TupleTableSlot *slot;
	MinimalTuple message;
} Sender;

static void
send_bytes(RunsortStream *stream, char *data, Size size)
{
	Sender *sender = (Sender *) stream;

	for (Size part; size > 0 && !stream->closed; data += part, size -= part)
	{
		part = Min(size, MESSAGE_SIZE - HEADER_SIZE);
		sender->message->t_len = HEADER_SIZE + part;
		memcpy((char *) sender->message + HEADER_SIZE, data, part);
		stream->closed = !sender->queue->receiveSlot(
			ExecStoreMinimalTuple(sender->message, sender->slot, false),
			sender->queue);
	}
}

void
runsort_tuple_stream_send(Runsort *sort, DestReceiver *queue)
{
	Sender sender = {
		.stream.transfer = send_bytes,
		.queue = queue,
		.slot = MakeSingleTupleTableSlot(CreateTemplateTupleDesc(0),
										 &TTSOpsMinimalTuple),
		.message = palloc0(MESSAGE_SIZE),
	};

	Assert(queue->mydest == DestTupleQueue);
	sender.message->t_hoff = HEADER_SIZE + MINIMAL_TUPLE_OFFSET;
	runsort_send(sort, &sender.stream);
	ExecDropSingleTupleTableSlot(sender.slot);
}

MinimalTuple
runsort_tuple_queue_next(TupleQueueReader *queue)
{
	MinimalTuple tuple = TupleQueueReaderNext(queue, false, NULL);

	/* An error is sent before the queue is left, but its signal may lag. */
	if (tuple == NULL)
		ProcessParallelMessages();
	return tuple;
}

static void
open_message(RunsortTupleStream *receiver, MinimalTuple message)
{
	if (message == NULL)
		elog(ERROR, "parallel worker did not send all its rows");
	receiver->unread = (const char *) message + HEADER_SIZE;
	receiver->unread_size = message->t_len - HEADER_SIZE;
}

static void
receive_bytes(RunsortStream *stream, char *data, Size size)
{
	RunsortTupleStream *receiver = (RunsortTupleStream *) stream;

	for (Size part; size > 0; data += part, size -= part)
	{
		if (receiver->unread_size == 0)
			open_message(receiver, runsort_tuple_queue_next(receiver->queue));
		part = Min(size, receiver->unread_size);
		memcpy(data, receiver->unread, part);
		receiver->unread += part;
		receiver->unread_size -= part;
	}
}

bool
runsort_tuple_stream_accept(RunsortTupleStream *stream, TupleQueueReader *queue,
							Size queue_size, MinimalTuple tuple)
{
	if ((tuple->t_infomask2 & HEAP_NATTS_MASK) != 0)
		return false;

	*stream = (RunsortTupleStream) {.stream.transfer = receive_bytes,
									.stream.read_size = queue_size / 2,
									.queue = queue};
	open_message(stream, tuple);
	return true;
}
