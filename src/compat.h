/*
 * compat.h
 *	  Every difference between PostgreSQL 15, 16, 17 and 18.
 *
 * Shims have the shape of the newest API.  No other file tests
 * PG_VERSION_NUM.
 */
#ifndef RUNSORT_COMPAT_H
#define RUNSORT_COMPAT_H

#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 190000
#error "pg_runsort supports PostgreSQL 15 to 18"
#endif

#include "executor/instrument.h"
#include "utils/pg_locale.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

/* How get_ordering_op_properties tells "<" from ">". */
#if PG_VERSION_NUM >= 180000
#include "access/cmptype.h"
typedef CompareType RunsortCompareType;
#define RUNSORT_COMPARE_GT COMPARE_GT
#else
#include "access/stratnum.h"
typedef int16 RunsortCompareType;
#define RUNSORT_COMPARE_GT BTGreaterStrategyNumber
#endif

/* Does the collation compare strings byte by byte? */
static inline bool
runsort_collation_is_c(Oid collation)
{
#if PG_VERSION_NUM >= 180000
	return pg_newlocale_from_collation(collation)->collate_is_c;
#else
	return lc_collate_is_c(collation);
#endif
}

/* Like repalloc_huge(), but returns NULL if there is no memory. */
#include "utils/memdebug.h"
#include "utils/memutils.h"
static inline void *
runsort_try_repalloc_huge(void *pointer, Size size)
{
#if PG_VERSION_NUM >= 160000
	return repalloc_extended(pointer, size,
							 MCXT_ALLOC_HUGE | MCXT_ALLOC_NO_OOM);
#else
	MemoryContext context = GetMemoryChunkContext(pointer);
	void *moved = context->methods->realloc(context, pointer, size);

	if (moved != NULL)
		VALGRIND_MEMPOOL_CHANGE(context, pointer, moved, size);
	return moved;
#endif
}

/* 18 records a library's name and version; 15 wants _PG_init declared. */
#if PG_VERSION_NUM >= 180000
#define RUNSORT_MODULE_MAGIC \
	PG_MODULE_MAGIC_EXT(.name = "pg_runsort", .version = RUNSORT_VERSION)
#else
#define RUNSORT_MODULE_MAGIC PG_MODULE_MAGIC
#endif
#if PG_VERSION_NUM < 160000
extern void _PG_init(void);
#endif

/* Before 18, EXPLAIN has no hook for a node, so ours is never called. */
#include "commands/explain.h"
#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#else
typedef void (*explain_per_node_hook_type)(PlanState *state, List *ancestors,
										   const char *relationship,
										   const char *plan_name,
										   ExplainState *es);
#endif

static inline explain_per_node_hook_type
runsort_swap_explain_per_node_hook(explain_per_node_hook_type hook)
{
	explain_per_node_hook_type previous = NULL;

#if PG_VERSION_NUM >= 180000
	previous = explain_per_node_hook;
	explain_per_node_hook = hook;
#endif
	return previous;
}

/* The largest btree leaf tuple; before 18 it depends on the page. */
#if PG_VERSION_NUM >= 180000
#define RunsortBTMaxItemSize(page) BTMaxItemSize
#else
#define RunsortBTMaxItemSize(page) BTMaxItemSize(page)
#endif

#if PG_VERSION_NUM >= 160000
#define RunsortRelationLocator(relation) (&(relation)->rd_locator)
#else
#define RunsortRelationLocator(relation) (&(relation)->rd_node)
#endif

/* The counter behind pgstat_count_heap_getnext(). */
#if PG_VERSION_NUM >= 160000
#define RUNSORT_TUPLES_RETURNED counts.tuples_returned
#else
#define RUNSORT_TUPLES_RETURNED t_counts.t_tuples_returned
#endif

/* 18 counts a query's workers, for pg_stat_database. */
#include "access/parallel.h"
#include "nodes/execnodes.h"
static inline void
runsort_count_workers(EState *estate, const ParallelContext *context)
{
#if PG_VERSION_NUM >= 180000
	estate->es_parallel_workers_to_launch += context->nworkers_to_launch;
	estate->es_parallel_workers_launched += context->nworkers_launched;
#endif
}

#if PG_VERSION_NUM < 180000
#define ProcessParallelMessages HandleParallelMessages
#endif

/* 17 removed "snapshot too old". */
#if PG_VERSION_NUM >= 170000
#define RUNSORT_SNAPSHOTS_EXPIRE false
#else
#include "utils/snapmgr.h"
#define RUNSORT_SNAPSHOTS_EXPIRE OldSnapshotThresholdActive()
#endif

/* Before 17, the sync of a whole file cannot be left to the next checkpoint. */
#include "storage/smgr.h"
#if PG_VERSION_NUM >= 170000
#define RUNSORT_CAN_REGISTER_SYNC true
#else
#define RUNSORT_CAN_REGISTER_SYNC false
#define smgrregistersync(file, fork) ((void) 0)
#endif

/* 16 has direct I/O, which leaves the kernel nothing to write back. */
#include "storage/fd.h"
static inline void
runsort_smgr_start_writeback(SMgrRelation file, BlockNumber block, int count)
{
#if PG_VERSION_NUM >= 160000
	if (io_direct_flags & IO_DIRECT_DATA)
		return;
#endif
	smgrwriteback(file, MAIN_FORKNUM, block, count);
}

/* Overwrite consecutive blocks, with no sync and in as few calls as may be. */
#if PG_VERSION_NUM >= 170000
#include "port/pg_iovec.h"
#endif
static inline void
runsort_smgr_write_blocks(SMgrRelation file, BlockNumber block, char *pages,
						  int count)
{
	while (count > 0)
	{
		int step = 1;
#if PG_VERSION_NUM >= 170000
		const void *buffers[PG_IOV_MAX];

		step = (int) Min(RELSEG_SIZE - block % RELSEG_SIZE, PG_IOV_MAX);
		step = Min(step, count);
		for (int i = 0; i < step; i++)
			buffers[i] = pages + (Size) i * BLCKSZ;
		smgrwritev(file, MAIN_FORKNUM, block, buffers, step, true);
#else
		smgrwrite(file, MAIN_FORKNUM, block, pages, true);
#endif
		block += step;
		pages += (Size) step * BLCKSZ;
		count -= step;
	}
}

/* Before 17, a read stream is one block after another. */
#if PG_VERSION_NUM >= 170000
#include "storage/read_stream.h"
#else
#include "storage/bufmgr.h"

#define READ_STREAM_MAINTENANCE 0
#define READ_STREAM_SEQUENTIAL 0

typedef struct ReadStream ReadStream;
typedef BlockNumber (*ReadStreamBlockNumberCB)(ReadStream *stream,
											   void *private_data,
											   void *buffer_data);

struct ReadStream
{
	BufferAccessStrategy strategy;
	Relation relation;
	ForkNumber fork;
	ReadStreamBlockNumberCB next_block;
	void *private_data;
};

static inline ReadStream *
read_stream_begin_relation(int flags, BufferAccessStrategy strategy,
						   Relation relation, ForkNumber fork,
						   ReadStreamBlockNumberCB next_block,
						   void *private_data, size_t buffer_data_size)
{
	ReadStream *stream = palloc(sizeof(ReadStream));

	*stream = (ReadStream) {strategy, relation, fork, next_block, private_data};
	return stream;
}

static inline Buffer
read_stream_next_buffer(ReadStream *stream, void **buffer_data)
{
	BlockNumber block = stream->next_block(stream, stream->private_data, NULL);

	if (block == InvalidBlockNumber)
		return InvalidBuffer;
	return ReadBufferExtended(stream->relation, stream->fork, block, RBM_NORMAL,
							  stream->strategy);
}

#define read_stream_end(stream) pfree(stream)
#endif

/* From 16, the planner may have presorted an aggregate's input. */
#include "executor/nodeAgg.h"
static inline bool
runsort_agg_needs_sort(AggStatePerTrans trans)
{
#if PG_VERSION_NUM >= 160000
	return trans->aggsortrequired;
#else
	return trans->numSortCols > 0;
#endif
}

#if PG_VERSION_NUM >= 160000
#define RUNSORT_AGGREF_IS_PRESORTED(aggref) ((aggref)->aggpresorted)
#else
#define RUNSORT_AGGREF_IS_PRESORTED(aggref) false
#endif

/* Have core neither sort a transition state's input nor drop its duplicates. */
static inline void
runsort_agg_forgo_sort(AggStatePerTrans trans)
{
#if PG_VERSION_NUM >= 160000
	trans->aggsortrequired = false;
#endif
	trans->numSortCols = 0;
	trans->numDistinctCols = 0;
}

#if PG_VERSION_NUM < 160000
#define ExecAggCopyTransValue ExecAggTransReparent
#endif

/* PG_CACHE_LINE_SIZE is for padding, and so twice the usual line. */
#define RUNSORT_CACHE_LINE ((Size) 64)

/* The magic block of the second library, in autoload/. */
#if PG_VERSION_NUM >= 180000
#define RUNSORT_LOADER_MODULE_MAGIC \
	PG_MODULE_MAGIC_EXT(.name = "pg_runsort_autoload", \
						.version = RUNSORT_VERSION)
#else
#define RUNSORT_LOADER_MODULE_MAGIC PG_MODULE_MAGIC
#endif

#define RUNSORT_HAS_LOGIN_TRIGGERS (PG_VERSION_NUM >= 170000)

/* Looks up a parameter that must exist.  15 does not export find_option(). */
#include "utils/guc_tables.h"
static inline struct config_generic *
runsort_find_option(const char *name)
{
#if PG_VERSION_NUM >= 160000
	return find_option(name, false, false, ERROR);
#else
	struct config_generic **options = get_guc_variables();

	for (int i = 0; i < GetNumConfigOptions(); i++)
	{
		if (pg_strcasecmp(options[i]->name, name) == 0)
			return options[i];
	}
	elog(ERROR, "unrecognized configuration parameter \"%s\"", name);
#endif
}

#endif /* RUNSORT_COMPAT_H */
