/*
 * parallel.c
 *	  Scanning and sorting for an index with the help of workers.
 *
 * Every process scans part of the table into a sort of its own, with an equal
 * share of maintenance_work_mem.  Each worker's sorted items come through a
 * queue as one more run of the leader's, which carries on as in a serial build.
 */
#include "postgres.h"

#include <dlfcn.h>

#include "access/genam.h"
#include "access/parallel.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/index.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/proc.h"
#include "tcop/tcopprot.h"

#include "btree/parallel.h"
#include "btree/scan.h"
#include "parallel/handshake.h"
#include "parallel/leader.h"

/* Keys in the table of contents. */
#define KEY_SHARED 1
#define KEY_TABLE_SCAN 2
#define KEY_QUERY_TEXT 3
#define KEY_QUEUES 4

/* Larger queues let the leader merge in larger batches. */
#define MAX_QUEUE_SIZE ((Size) 1 << 20)
#define QUEUE_SHARE 32

/* As little as work_mem may be. */
#define MIN_MEMORY_KB 64

typedef struct WorkerResult
{
	RunsortScanTotals totals;
	BufferUsage buffer_usage;
	WalUsage wal_usage;
} WorkerResult;

typedef struct Shared
{
	Oid heap_oid;
	Oid index_oid;
	bool concurrent;
	bool unique;
	uint64 query_id;
	int participants; /* as planned, with the leader */
	int worker_memory_kb;
	Size queue_size;
	RunsortScanPlan plan;
	WorkerResult results[FLEXIBLE_ARRAY_MEMBER];
} Shared;

struct RunsortParallel
{
	Relation heap;
	Relation index;
	IndexInfo *info;
	ParallelContext *context;
	Snapshot snapshot;
	Shared *shared;
	shm_mq_handle **queues; /* one for each planned worker */
};

/* A leader of any earlier build may ask for this name. */
PGDLLEXPORT void runsort_parallel_main(dsm_segment *segment, shm_toc *toc);

/*
 * A worker looks for its entry point before it has the leader's settings, so a
 * bare name might lead it elsewhere.
 */
static const char *
library_path(void)
{
	static const char in_library = 0;
	Dl_info library;

	if (!dladdr(&in_library, &library))
		elog(ERROR, "could not find the path of the pg_runsort library");
	return library.dli_fname;
}

static void
reserve_chunk(ParallelContext *context, Size size)
{
	shm_toc_estimate_chunk(&context->estimator, size);
	shm_toc_estimate_keys(&context->estimator, 1);
}

static void *
add_chunk(ParallelContext *context, uint64 key, Size size)
{
	void *chunk = memset(shm_toc_allocate(context->toc, size), 0, size);

	shm_toc_insert(context->toc, key, chunk);
	return chunk;
}

static Size
queue_size(int nworkers)
{
	Size size =
		(Size) maintenance_work_mem / (nworkers + 1) / QUEUE_SHARE * 1024;

	return Min(Max(size, RUNSORT_QUERY_QUEUE_SIZE), MAX_QUEUE_SIZE);
}

static void
init_shared(RunsortParallel *parallel)
{
	Shared *shared = parallel->shared;

	shared->heap_oid = RelationGetRelid(parallel->heap);
	shared->index_oid = RelationGetRelid(parallel->index);
	shared->concurrent = parallel->info->ii_Concurrent;
	shared->unique = parallel->info->ii_Unique;
	shared->query_id = pgstat_get_my_query_id();
	shared->participants = parallel->context->nworkers + 1;
	shared->worker_memory_kb =
		Max(maintenance_work_mem / shared->participants, MIN_MEMORY_KB);
	shared->queue_size = queue_size(parallel->context->nworkers);
	runsort_scan_plan(&shared->plan, parallel->heap, parallel->info);
}

static void
create_queues(RunsortParallel *parallel)
{
	ParallelContext *context = parallel->context;
	Size size = parallel->shared->queue_size;
	char *space = add_chunk(context, KEY_QUEUES, context->nworkers * size);

	parallel->queues = palloc(context->nworkers * sizeof(shm_mq_handle *));
	for (int worker = 0; worker < context->nworkers; worker++)
	{
		shm_mq *queue = shm_mq_create(space + worker * size, size);

		shm_mq_set_receiver(queue, MyProc);
		parallel->queues[worker] = shm_mq_attach(queue, context->seg, NULL);
	}
}

/* Returns false if there is no shared memory for it. */
static bool
create_shared_state(RunsortParallel *parallel)
{
	ParallelContext *context = parallel->context;
	const char *query = debug_query_string ? debug_query_string : "";
	Size query_size = strlen(query) + 1;
	Size shared_size =
		offsetof(Shared, results) + context->nworkers * sizeof(WorkerResult);
	Size scan_size =
		table_parallelscan_estimate(parallel->heap, parallel->snapshot);
	int level;

	reserve_chunk(context, shared_size);
	reserve_chunk(context, scan_size);
	reserve_chunk(context, query_size);
	reserve_chunk(context, context->nworkers * queue_size(context->nworkers));

	level = runsort_handshake_begin_offer(NULL);
	InitializeParallelDSM(context);
	runsort_handshake_end_offer(level);
	if (context->seg == NULL)
		return false;

	memcpy(add_chunk(context, KEY_QUERY_TEXT, query_size), query, query_size);
	table_parallelscan_initialize(parallel->heap,
								  add_chunk(context, KEY_TABLE_SCAN, scan_size),
								  parallel->snapshot);
	parallel->shared = add_chunk(context, KEY_SHARED, shared_size);
	init_shared(parallel);
	create_queues(parallel);
	return true;
}

RunsortParallel *
runsort_parallel_begin(Relation heap, Relation index, IndexInfo *info)
{
	RunsortParallel *parallel = palloc0(sizeof(RunsortParallel));

	parallel->heap = heap;
	parallel->index = index;
	parallel->info = info;

	EnterParallelMode();
	parallel->context = CreateParallelContext(
		library_path(), "runsort_parallel_main", info->ii_ParallelWorkers);
	parallel->snapshot = runsort_scan_take_snapshot(info);

	if (create_shared_state(parallel))
		LaunchParallelWorkers(parallel->context);
	if (parallel->context->nworkers_launched > 0)
		return parallel;

	runsort_parallel_end(parallel);
	return NULL;
}

static void
scan_share(shm_toc *toc, Relation heap, Relation index, IndexInfo *info,
		   RunsortSpoolShare share, RunsortSpool *spool)
{
	Shared *shared = shm_toc_lookup(toc, KEY_SHARED, false);
	ParallelTableScanDesc scan = shm_toc_lookup(toc, KEY_TABLE_SCAN, false);

	share.participants = shared->participants;
	share.tid_order = shared->plan.by_page;
	runsort_spool_begin(spool, heap, index, &share);
	runsort_scan_table(&shared->plan, table_beginscan_parallel(heap, scan),
					   index, info, spool);
}

static void
gather_shares(RunsortParallel *parallel, RunsortSpool *spool)
{
	int count = parallel->context->nworkers_launched;
	RunsortWorkers workers = {
		.queues = palloc(count * sizeof(TupleQueueReader *)),
		.streams = palloc(count * sizeof(RunsortTupleStream)),
		.count = count,
		.queue_size = parallel->shared->queue_size,
	};

	for (int i = 0; i < count; i++)
	{
		shm_mq_set_handle(parallel->queues[i],
						  parallel->context->worker[i].bgwhandle);
		workers.queues[i] = CreateTupleQueueReader(parallel->queues[i]);
	}
	runsort_leader_gather(spool->sort, &workers);

	/* A worker sets its totals before it sends anything. */
	for (int i = 0; i < count; i++)
	{
		const RunsortScanTotals *totals = &parallel->shared->results[i].totals;

		spool->totals.heap_tuples += totals->heap_tuples;
		spool->totals.index_tuples += totals->index_tuples;
		spool->totals.broken_hot_chain |= totals->broken_hot_chain;
	}
}

void
runsort_parallel_scan(RunsortParallel *parallel, RunsortSpool *spool)
{
	ParallelContext *context = parallel->context;
	Shared *shared = parallel->shared;
	int workers_kb = context->nworkers_launched * shared->worker_memory_kb;
	RunsortSpoolShare share = {
		.memory_kb = Max(maintenance_work_mem - workers_kb, MIN_MEMORY_KB)};

	scan_share(context->toc, parallel->heap, parallel->index, parallel->info,
			   share, spool);
	gather_shares(parallel, spool);
}

void
runsort_parallel_end(RunsortParallel *parallel)
{
	/* This raises an error if any worker was lost, and its items with it. */
	WaitForParallelWorkersToFinish(parallel->context);
	for (int worker = 0; worker < parallel->context->nworkers_launched;
		 worker++)
	{
		WorkerResult *result = &parallel->shared->results[worker];

		InstrAccumParallelQuery(&result->buffer_usage, &result->wal_usage);
	}

	runsort_scan_release_snapshot(parallel->snapshot);
	DestroyParallelContext(parallel->context);
	ExitParallelMode();
}

static void
contribute(shm_toc *toc, Shared *shared, DestReceiver *queue)
{
	WorkerResult *result = &shared->results[ParallelWorkerNumber];

	/* The leader's locks, which its workers share. */
	LOCKMODE heap_lock =
		shared->concurrent ? ShareUpdateExclusiveLock : ShareLock;
	LOCKMODE index_lock =
		shared->concurrent ? RowExclusiveLock : AccessExclusiveLock;
	Relation heap = table_open(shared->heap_oid, heap_lock);
	Relation index = index_open(shared->index_oid, index_lock);
	IndexInfo *info = BuildIndexInfo(index);
	RunsortSpoolShare share = {.memory_kb = shared->worker_memory_kb};
	RunsortSpool spool;

	info->ii_Concurrent = shared->concurrent;
	info->ii_Unique = shared->unique;

	InstrStartParallelQuery();
	scan_share(toc, heap, index, info, share, &spool);
	result->totals = spool.totals;
	runsort_sort(spool.sort);
	runsort_tuple_stream_send(spool.sort, queue);
	runsort_spool_end(&spool);
	InstrEndParallelQuery(&result->buffer_usage, &result->wal_usage);

	index_close(index, index_lock);
	table_close(heap, heap_lock);
}

void
runsort_parallel_main(dsm_segment *segment, shm_toc *toc)
{
	Shared *shared;
	shm_mq *queue;
	shm_mq_handle *handle;

	if (!runsort_handshake_accept())
	{
		ereport(
			LOG,
			(errmsg("parallel worker takes no part in the index build"),
			 errdetail(
				 "The pg_runsort library has changed since the leader loaded it.")));
		return;
	}

	shared = shm_toc_lookup(toc, KEY_SHARED, false);
	debug_query_string = shm_toc_lookup(toc, KEY_QUERY_TEXT, false);
	pgstat_report_activity(STATE_RUNNING, debug_query_string);
	pgstat_report_query_id(shared->query_id, false);

	queue = (shm_mq *) ((char *) shm_toc_lookup(toc, KEY_QUEUES, false) +
						ParallelWorkerNumber * shared->queue_size);
	shm_mq_set_sender(queue, MyProc);
	handle = shm_mq_attach(queue, segment, NULL);
	contribute(toc, shared, CreateTupleQueueDestReceiver(handle));

	/* Unlike the worker's exit, this flushes the last message. */
	shm_mq_detach(handle);
}
