/*
 * pool.c
 *	  The merge pool: one piece of memory, partitioned by run.
 *
 * Windows move through a partition's bytes, so it is the bytes that run out,
 * never the slots.  A partition is reloaded once it is nearly used up.  The
 * few rows left slide to its start first, so that no row wraps around and one
 * read fills the rest.
 */
#include "postgres.h"

#include "engine/merge/pool.h"
#include "engine/resources/budget.h"
#include "engine/row/packing.h"

/* A slot in a window also needs an entry and a scratch word in the batch. */
#define SLOT_SIZE (sizeof(uint32) + sizeof(RunsortEntry) + sizeof(uint64))

/* Slots take at most this part of the memory that rows take. */
#define SLOT_SHARE 16
#define MIN_SLOTS 2

/* Reload when no more than this part of a partition is still to be merged. */
#define RELOAD_SHARE 4

static Size
useful_size(const RunsortRun *run, Size size)
{
	return run->kind == RUNSORT_RUN_IN_STREAM ?
			   Min(size, run->in.stream->read_size) :
			   size;
}

static Size
partition_bytes(const RunsortLayout *layout, const RunsortRun *run, Size wanted)
{
	wanted = useful_size(run, wanted);
	return Max(wanted - wanted % layout->unit, run->widest);
}

static Size
most_slots(Size bytes)
{
	return Max(bytes / SLOT_SHARE / SLOT_SIZE, MIN_SLOTS);
}

/* The most memory that a run takes in a pool with partitions of this size. */
Size
runsort_pool_share(const RunsortLayout *layout, const RunsortRun *run,
				   Size partition_size)
{
	Size bytes = partition_bytes(layout, run, partition_size);

	return bytes + most_slots(useful_size(run, partition_size)) * SLOT_SIZE +
		   sizeof(RunsortPartition) + 2 * sizeof(RunsortPartition *);
}

/* A partition need be no larger than its run. */
static Size
wanted_for(const RunsortRun *run, Size partition_size)
{
	return Min(useful_size(run, partition_size), run->bytes);
}

static Size
largest_partition_size(const RunsortLayout *layout, const RunsortPoolPlan *plan)
{
	for (Size size = plan->partition_size;; size -= size / 32 + 1)
	{
		Size total = 0;

		for (int i = 0; i < plan->nruns; i++)
			total += runsort_pool_share(layout, &plan->runs[i],
										wanted_for(&plan->runs[i], size));
		if (total <= plan->space_size)
			return size;
		if (size == 0)
			elog(ERROR, "merge pool cannot hold a row of each run");
	}
}

/*
 * The slots to give a run for each of its rows, beyond the minimum.  A batch
 * ends when any window does, so windows must be in proportion to their runs.
 */
static double
slots_per_row(const RunsortPoolPlan *plan, Size partition_size)
{
	double rows = 0;
	double bytes = 0;
	Size slots = 0;

	for (int i = 0; i < plan->nruns; i++)
	{
		rows += (double) plan->runs[i].rows;
		bytes += (double) plan->runs[i].bytes;
		slots += most_slots(wanted_for(&plan->runs[i], partition_size));
	}
	slots = Min(slots, runsort_budget_batch(plan->nruns, bytes / rows));
	return (double) (slots - (Size) plan->nruns * MIN_SLOTS) / rows;
}

/* Extend the window over rows that are loaded. */
static void
list_rows(const RunsortPool *pool, RunsortPartition *partition)
{
	const RunsortLayout layout = *pool->layout;
	const char *start = partition->start;
	const char *end = start + partition->loaded;
	uint32 *window = partition->window;
	uint32 listed = partition->listed;
	int most = partition->window_size;
	int nrows = partition->nrows;

	if (!layout.variable)
	{
		most = (int) Min((Size) most,
						 nrows + partition->loaded / layout.unit - listed);
		while (nrows < most)
			window[nrows++] = listed++;
	}
	while (nrows < most)
	{
		Size units = runsort_row_units_before(
			&layout, start + ((Size) listed << layout.unit_bits), end);

		if (units == 0)
			break;
		window[nrows++] = listed;
		listed += units;
	}
	partition->unlisted_rows -= nrows - partition->nrows;
	partition->nrows = nrows;
	partition->listed = listed;
}

static void
open_rest(RunsortPartition *partition, const RunsortRun *run,
		  const RunsortLayout *layout, const char *arena)
{
	switch (run->kind)
	{
		case RUNSORT_RUN_IN_MEMORY:
			partition->rest.resident = runsort_run_entries(run, layout, arena);
			break;
		case RUNSORT_RUN_ON_TAPE:
			partition->rest.tape = run->in.tape;
			partition->packed = run->packed;
			break;
		case RUNSORT_RUN_IN_STREAM:
			partition->rest.stream = run->in.stream;
			break;
	}
}

/* Packed rows are taken whole, so look at the tape before moving along it. */
static Size
read_packed(const RunsortPool *pool, RunsortPartition *partition, char *to,
			Size room)
{
	RunsortTape ahead = partition->rest.tape;
	Size size = Min(room, (uint64) ahead.length);
	RunsortUnpacked unpacked;

	if (room < partition->next_size)
		return 0;
	runsort_tape_read(pool->tapes, &ahead, to, size, false);
	unpacked = runsort_unpack(pool->layout, to, size, room);
	runsort_tape_read(pool->tapes, &partition->rest.tape, NULL,
					  unpacked.consumed, pool->give_back);
	partition->next_size = unpacked.next_size;
	return unpacked.produced;
}

/* Read as much more of a run as fits.  Returns how much that was. */
static Size
read_rest(const RunsortPool *pool, RunsortPartition *partition, char *to,
		  Size room)
{
	if (partition->kind == RUNSORT_RUN_IN_MEMORY)
		return runsort_batch_copy(&partition->rest.resident, pool->layout, to,
								  room);
	if (partition->packed)
		return read_packed(pool, partition, to, room);

	room = Min(room, partition->unread_bytes);
	partition->unread_bytes -= room;
	if (partition->kind == RUNSORT_RUN_ON_TAPE)
		runsort_tape_read(pool->tapes, &partition->rest.tape, to, room,
						  pool->give_back);
	else
		partition->rest.stream->transfer(partition->rest.stream, to, room);
	return room;
}

/* Drop the first "used" units of a partition, and fill it up. */
static void
reload(const RunsortPool *pool, RunsortPartition *partition, uint32 used)
{
	Size used_bytes = used * pool->layout->unit;

	Assert(used_bytes <= partition->loaded && used <= partition->listed);
	partition->loaded -= used_bytes;
	partition->listed -= used;
	memmove(partition->start, partition->start + used_bytes, partition->loaded);
	for (int i = 0; i < partition->nrows; i++)
		partition->window[i] -= used;

	partition->loaded +=
		read_rest(pool, partition, partition->start + partition->loaded,
				  partition->size - partition->loaded);
}

/*
 * Drop the rows that the last batch took, and fill the window again.  It is
 * left empty only at the end of the run.
 */
void
runsort_pool_advance(RunsortPool *pool, RunsortPartition *partition)
{
	uint32 used;

	Assert(partition->taken <= partition->nrows);
	partition->nrows -= partition->taken;
	memmove(partition->window, partition->window + partition->taken,
			partition->nrows * sizeof(uint32));
	partition->taken = 0;

	list_rows(pool, partition);
	if (partition->nrows == partition->window_size ||
		partition->unlisted_rows == 0)
		return;

	used = partition->nrows > 0 ? partition->window[0] : partition->listed;
	if (partition->nrows == 0 ||
		partition->loaded - used * pool->layout->unit <=
			partition->size / RELOAD_SHARE)
	{
		reload(pool, partition, used);
		list_rows(pool, partition);
	}
	if (partition->nrows == 0)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("invalid row in temporary file"));
}

static void *
carve(char **space, Size size)
{
	void *piece = *space;

	*space += size;
	return piece;
}

/* Lay the pool out in the plan's space, and load every partition. */
void
runsort_pool_init(RunsortPool *pool, const RunsortLayout *layout,
				  const RunsortPoolPlan *plan)
{
	Size partition_size = largest_partition_size(layout, plan);
	double slot_rate = slots_per_row(plan, partition_size);
	char *space = plan->space;
	Size nslots = 0;
	Size filled = 0;
	RunsortEntry *entries;
	char *rows;

	pool->layout = layout;
	pool->tapes = plan->tapes;
	pool->give_back = plan->give_back;
	pool->npartitions = plan->nruns;
	pool->partitions = carve(&space, plan->nruns * sizeof(RunsortPartition));
	pool->lists = carve(&space, 2 * sizeof(RunsortPartition *) * plan->nruns);

	for (int i = 0; i < plan->nruns; i++)
	{
		const RunsortRun *run = &plan->runs[i];
		Size wanted = wanted_for(run, partition_size);

		/* An even number keeps what follows the window aligned. */
		Size slots =
			MIN_SLOTS + ((Size) (slot_rate * (double) run->rows) & ~(Size) 1);

		pool->partitions[i] = (RunsortPartition) {
			.kind = run->kind,
			.unread_bytes = run->bytes,
			.unlisted_rows = run->rows,
			.size = partition_bytes(layout, run, wanted),
			.window = carve(&space, slots * sizeof(uint32)),
			.window_size = (int) slots,
		};
		open_rest(&pool->partitions[i], run, layout, plan->arena);
		nslots += slots;
	}
	entries = carve(&space, nslots * sizeof(RunsortEntry));
	pool->scratch.words = carve(&space, nslots * sizeof(uint64));
	pool->scratch.length = nslots;

	rows = space;
	for (int i = 0; i < plan->nruns; i++)
	{
		RunsortPartition *partition = &pool->partitions[i];

		partition->start = carve(&space, partition->size);
		runsort_pool_advance(pool, partition);
		filled += partition->loaded;
	}
	runsort_batch_init(&pool->batch, layout, rows, space - rows, entries);
	pool->size = space - plan->space;
	pool->fill = (double) filled / (double) pool->size;
	Assert(pool->size <= plan->space_size);
}
