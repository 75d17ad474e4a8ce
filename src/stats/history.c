/*
 * history.c
 *	  This connection's latest sorts, for pg_runsort_history and the log.
 *
 * The history is a ring in static memory.  A caller keeps the totals of its
 * own line and we copy them in, so the ring points to nothing that an error
 * could free.  A line that newer ones have pushed out does not come back.
 */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "settings.h"
#include "stats/history.h"

#define HISTORY_LINES 128

/* The columns of pg_runsort_history, in order. */
typedef enum HistoryColumn
{
	COLUMN_ID,
	COLUMN_KIND,
	COLUMN_ROWS,
	COLUMN_RUNS,
	COLUMN_MERGE_PASSES,
	COLUMN_PEAK_MEMORY,
	COLUMN_TEMP_BYTES,
	COLUMN_POOL_FILL,
	COLUMN_DURATION,
	COLUMN_LEFT_TO_CORE,
	COLUMN_LOOPS,
	COLUMN_FAN_IN,
	COLUMN_BYTES_WRITTEN,
	COLUMN_BYTES_READ,
	COLUMN_REPAIRED_ROWS,
	COLUMN_NO_SPILL_MEMORY,
	COLUMN_ONE_PASS_MEMORY,
	HISTORY_COLUMNS
} HistoryColumn;

typedef struct HistoryEntry
{
	RunsortHistoryLine line;
	const char *left_to_core;
} HistoryEntry;

static HistoryEntry ring[HISTORY_LINES];
static int64 last_id = 0;

PG_FUNCTION_INFO_V1(pg_runsort_history);

static inline HistoryEntry *
ring_entry(int64 id)
{
	return &ring[(uint64) id % HISTORY_LINES];
}

/* Copy a line to the ring.  Returns NULL if it has lost its place there. */
static HistoryEntry *
store_line(RunsortHistoryLine *line)
{
	HistoryEntry *entry;

	if (line->id == 0)
	{
		line->id = ++last_id;
		ring_entry(line->id)->left_to_core = NULL;
	}
	else if (line->id <= last_id - HISTORY_LINES)
		return NULL;

	entry = ring_entry(line->id);
	entry->line = *line;
	return entry;
}

/* Work adds up over a line's sorts; sizes keep their high-water mark. */
static void
add_sort(RunsortHistoryLine *line, const RunsortStats *stats)
{
	RunsortStats *total = &line->finished;

	line->loops++;
	total->rows += stats->rows;
	total->temp_bytes += stats->temp_bytes;
	total->bytes_written += stats->bytes_written;
	total->bytes_read += stats->bytes_read;
	total->repaired_rows += stats->repaired_rows;
	INSTR_TIME_ADD(total->duration, stats->duration);

	total->runs = Max(total->runs, stats->runs);
	total->fan_in = Max(total->fan_in, stats->fan_in);
	total->merge_passes = Max(total->merge_passes, stats->merge_passes);
	total->peak_memory = Max(total->peak_memory, stats->peak_memory);
	total->pool_fill = Max(total->pool_fill, stats->pool_fill);
	total->no_spill_memory =
		Max(total->no_spill_memory, stats->no_spill_memory);
	total->one_pass_memory =
		Max(total->one_pass_memory, stats->one_pass_memory);
}

static void
log_if_slow(const char *kind, const RunsortStats *stats)
{
	double milliseconds = INSTR_TIME_GET_MILLISEC(stats->duration);

	if (milliseconds < runsort_log_min_duration)
		return;

	ereport(LOG, errmsg("%s finished: duration=%.3f ms rows=%lld runs=%lld "
						"merge_passes=%d peak_memory=%lld temp_bytes=%lld",
						kind, milliseconds, (long long) stats->rows,
						(long long) stats->runs, stats->merge_passes,
						(long long) stats->peak_memory,
						(long long) stats->temp_bytes));
}

void
runsort_history_show(RunsortHistoryLine *line, const RunsortStats *stats)
{
	HistoryEntry *entry = store_line(line);

	if (entry != NULL)
		add_sort(&entry->line, stats);
}

void
runsort_history_finish(RunsortHistoryLine *line, const RunsortStats *stats)
{
	add_sort(line, stats);
	store_line(line);

	if (runsort_log_min_duration >= 0)
		log_if_slow(line->kind, stats);
}

void
runsort_history_left_to_core(RunsortHistoryLine *line, const char *reason)
{
	HistoryEntry *entry = store_line(line);

	if (entry != NULL)
		entry->left_to_core = reason;

	if (runsort_require)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot use pg_runsort for this %s: %s", line->kind, reason),
			errhint("Turn \"pg_runsort.require\" off to leave it to "
					"PostgreSQL."));
}

static void
put_entry(ReturnSetInfo *result, const HistoryEntry *entry)
{
	const RunsortHistoryLine *line = &entry->line;
	const RunsortStats *stats = &line->finished;
	Interval duration = {.time = INSTR_TIME_GET_MICROSEC(stats->duration)};
	Datum values[HISTORY_COLUMNS] = {
		[COLUMN_ID] = Int64GetDatum(line->id),
		[COLUMN_KIND] = CStringGetTextDatum(line->kind),
		[COLUMN_ROWS] = Int64GetDatum(stats->rows),
		[COLUMN_RUNS] = Int64GetDatum(stats->runs),
		[COLUMN_MERGE_PASSES] = Int32GetDatum(stats->merge_passes),
		[COLUMN_PEAK_MEMORY] = Int64GetDatum(stats->peak_memory),
		[COLUMN_TEMP_BYTES] = Int64GetDatum(stats->temp_bytes),
		[COLUMN_POOL_FILL] = Float8GetDatum(stats->pool_fill),
		[COLUMN_DURATION] = IntervalPGetDatum(&duration),
		[COLUMN_LOOPS] = Int64GetDatum(line->loops),
		[COLUMN_FAN_IN] = Int64GetDatum(stats->fan_in),
		[COLUMN_BYTES_WRITTEN] = Int64GetDatum(stats->bytes_written),
		[COLUMN_BYTES_READ] = Int64GetDatum(stats->bytes_read),
		[COLUMN_REPAIRED_ROWS] = Int64GetDatum(stats->repaired_rows),
		[COLUMN_NO_SPILL_MEMORY] = Int64GetDatum(stats->no_spill_memory),
		[COLUMN_ONE_PASS_MEMORY] = Int64GetDatum(stats->one_pass_memory),
	};
	bool isnull[HISTORY_COLUMNS];

	/* We have no figures for what core sorted. */
	memset(isnull, line->loops == 0, sizeof(isnull));
	isnull[COLUMN_ID] = false;
	isnull[COLUMN_KIND] = false;
	isnull[COLUMN_NO_SPILL_MEMORY] = stats->no_spill_memory == 0;
	isnull[COLUMN_ONE_PASS_MEMORY] = stats->one_pass_memory == 0;
	isnull[COLUMN_LEFT_TO_CORE] = entry->left_to_core == NULL;
	if (entry->left_to_core != NULL)
		values[COLUMN_LEFT_TO_CORE] = CStringGetTextDatum(entry->left_to_core);

	tuplestore_putvalues(result->setResult, result->setDesc, values, isnull);
}

/*
 * Return the current role's lines, oldest first.  The others' would give away
 * row counts from behind SECURITY DEFINER functions and connection pools.
 */
Datum
pg_runsort_history(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;

	InitMaterializedSRF(fcinfo, 0);
	if (result->setDesc->natts != HISTORY_COLUMNS)
		elog(ERROR, "incorrect number of output arguments");

	for (int64 id = Max(last_id - HISTORY_LINES, 0) + 1; id <= last_id; id++)
	{
		const HistoryEntry *entry = ring_entry(id);

		if (entry->line.role == GetUserId())
			put_entry(result, entry);
	}
	return (Datum) 0;
}
