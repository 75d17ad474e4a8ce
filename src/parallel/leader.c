/*
 * leader.c
 *	  The leader's part in a parallel sort, for queries and builds alike.
 */
#include "postgres.h"

#include "executor/tuptable.h"

#include "parallel/leader.h"

static void
put_tuples(Runsort *sort, TupleDesc desc, TupleQueueReader *queue,
		   MinimalTuple tuple)
{
	TupleTableSlot *slot;

	if (desc == NULL)
		elog(ERROR, "unexpected tuple from parallel worker");

	slot = MakeSingleTupleTableSlot(desc, &TTSOpsMinimalTuple);
	for (; tuple != NULL; tuple = runsort_tuple_queue_next(queue))
	{
		if (runsort_form(sort) != RUNSORT_NARROW_ROWS)
		{
			runsort_put_tuples(sort, &(RunsortTuple) {tuple, tuple->t_len}, 1);
			continue;
		}
		slot_getallattrs(ExecStoreMinimalTuple(tuple, slot, false));
		runsort_put(sort, slot->tts_values, slot->tts_isnull);
	}
	ExecDropSingleTupleTableSlot(slot);
}

void
runsort_leader_gather(Runsort *sort, const RunsortWorkers *workers)
{
	int nstreams = 0;

	/* The workers are sorting too, so there is nothing to wait for yet. */
	if (workers->count > 0)
		runsort_sort_early(sort);

	for (int i = 0; i < workers->count; i++)
	{
		TupleQueueReader *queue = workers->queues[i];
		MinimalTuple first = runsort_tuple_queue_next(queue);

		/* A worker may fail to start, or stay out, and never use its queue. */
		if (first == NULL)
			continue;
		if (runsort_tuple_stream_accept(&workers->streams[nstreams], queue,
										workers->queue_size, first))
			nstreams++;
		else
			put_tuples(sort, workers->desc, queue, first);
	}

	for (int i = 0; i < nstreams; i++)
		runsort_receive(sort, &workers->streams[i].stream);
}
