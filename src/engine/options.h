/*
 * options.h
 *	  What the engine and its callers tell each other about a sort.
 */
#ifndef RUNSORT_ENGINE_OPTIONS_H
#define RUNSORT_ENGINE_OPTIONS_H

#include "access/htup.h"
#include "portability/instr_time.h"

/* The most rows that are fetched at once. */
#define RUNSORT_BLOCK_ROWS 32

#define RUNSORT_NO_BOUND (-1)

/* How a sort holds its rows. */
typedef enum RunsortRowForm
{
	RUNSORT_NARROW_ROWS,   /* smallest, but every column costs time */
	RUNSORT_FORMED_TUPLES, /* as minimal tuples, which only cost their bytes */
	RUNSORT_GIVEN_TUPLES,  /* likewise, and none will be put as values */
} RunsortRowForm;

/* A minimal tuple, or a heap tuple seen as one: its t_len is not read. */
typedef struct RunsortTuple
{
	const MinimalTupleData *header;
	uint32 length;
} RunsortTuple;

/* What a quota counts, as the window functions of these names do. */
typedef enum RunsortCounting
{
	RUNSORT_NO_QUOTA,
	RUNSORT_ROW_NUMBER,
	RUNSORT_RANK,
	RUNSORT_DENSE_RANK,
} RunsortCounting;

/*
 * The rows that are wanted of each group: those that count no more than "most".
 * A quota of one row for all the keys removes duplicates.  The sort drops other
 * rows only as far as that pays, unless it is asked to mark the groups.
 */
typedef struct RunsortQuota
{
	RunsortCounting counting;
	int group_keys; /* the leading keys on which a group's rows are equal */
	int peer_keys;	/* and those on which rows of one rank are */
	int64 most;
} RunsortQuota;

static inline RunsortQuota
runsort_quota_of_one(int group_keys)
{
	return (RunsortQuota) {RUNSORT_ROW_NUMBER, group_keys, group_keys, 1};
}

/* How a row stands to the one before it, on the keys that make a group. */
typedef enum RunsortRelation
{
	RUNSORT_NEW_GROUP,
	RUNSORT_EQUAL,
	RUNSORT_IDENTICAL,	 /* equal, and known to have the same bytes */
	RUNSORT_OUT_OF_ORDER /* only seen where the codecs are distrusted */
} RunsortRelation;

typedef struct RunsortOptions
{
	int memory_kb;		  /* limit on all that the sort allocates */
	int run_size_kb;	  /* 0 leaves it to the cost model */
	int merge_buffer_kb;  /* likewise */
	double expected_rows; /* a hint; 0 if unknown */
	int64 bound;		  /* most rows wanted, or RUNSORT_NO_BOUND */
	RunsortQuota quota;	  /* only with no bound */
	bool marked;		  /* may runsort_mark_groups() be called? */
	bool random_access;	  /* allow backward gets, rescan, mark and restore */
	bool trace;			  /* log each phase */
} RunsortOptions;

typedef struct RunsortStats
{
	int64 rows;			   /* put or received */
	int64 runs;			   /* sorted runs, on tape or in memory */
	int64 fan_in;		   /* runs in the widest merge */
	int merge_passes;	   /* the most merges that any row went through */
	int64 peak_memory;	   /* bytes */
	int64 temp_bytes;	   /* size of the temporary files */
	int64 bytes_written;   /* to those files */
	int64 bytes_read;	   /* from them, so far */
	double pool_fill;	   /* share of the last merge's pool that held rows */
	int64 no_spill_memory; /* a limit that would have avoided the disk, or 0 */
	int64 one_pass_memory; /* one that would have avoided extra passes, or 0 */
	int64 repaired_rows;   /* moved after a guessed key misplaced them */
	bool top_n;			   /* the bound discarded rows */
	bool materialized;	   /* the last merge went to tape, for random access */
	instr_time duration;   /* from begin to sorted, and in merging since */
} RunsortStats;

/* The caller's means of passing bytes from one process to another. */
typedef struct RunsortStream
{
	/* Move exactly "size" bytes, to the stream or from it. */
	void (*transfer)(struct RunsortStream *stream, char *data, Size size);
	Size read_size; /* the most to read at once, so the sender can keep ahead */
	bool closed;	/* set if the receiver wants no more */
} RunsortStream;

#endif /* RUNSORT_ENGINE_OPTIONS_H */
