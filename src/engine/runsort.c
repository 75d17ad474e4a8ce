/*
 * runsort.c
 *	  The life cycle of a sort.  src/README describes the engine as a whole.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "engine/state.h"

/* An arena up to this size is kept for the next sort. */
#define MAX_KEPT_ARENA ((Size) 1 << 20)

Runsort *
runsort_create(TupleDesc desc, const RunsortKeyDef *keys, int nkeys)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "pg_runsort", RUNSORT_CONTEXT_SIZES);
	MemoryContext caller_context = MemoryContextSwitchTo(context);
	Runsort *sort = palloc0(sizeof(Runsort));
	RunsortOrder *order = &sort->order;

	Assert(nkeys > 0);
	sort->context = context;
	order->call_context = AllocSetContextCreate(context, "pg_runsort calls",
												RUNSORT_CONTEXT_SIZES);
	sort->nkeys = nkeys;

	runsort_layout_init(&order->layout, desc, keys, nkeys);
	order->keys = palloc0(nkeys * sizeof(RunsortOrderKey));
	for (int i = 0; i < nkeys; i++)
	{
		runsort_key_init(&order->keys[i].key, &keys[i]);
		order->keys[i].column =
			runsort_layout_column(&order->layout, keys[i].column);
	}
	pg_prng_seed(&order->pivots, 0);

	sort->fixed_overhead = MemoryContextMemAllocated(context, true);
	MemoryContextSwitchTo(caller_context);
	return sort;
}

void
runsort_destroy(Runsort *sort)
{
	runsort_end(sort);
	MemoryContextDelete(sort->context);
}

int
runsort_distrust_codecs(Runsort *sort)
{
	int proved = 0;

	for (int i = 0; i < sort->nkeys; i++)
	{
		if (!runsort_key(sort, i)->exact)
			proved = i + 1;
	}

	/* To check those again would cost more than to prove the earlier keys. */
	for (int i = 0; i < proved; i++)
	{
		RunsortKey *key = runsort_key(sort, i);

		key->exact = runsort_key_is_plain_integer(key);
	}
	while (proved < sort->nkeys &&
		   runsort_key_is_plain_integer(runsort_key(sort, proved)))
		proved++;
	return proved;
}

RunsortKey *
runsort_key(Runsort *sort, int number)
{
	Assert(number >= 0 && number < sort->nkeys);
	return &sort->order.keys[number].key;
}

void
runsort_begin(Runsort *sort, const RunsortOptions *options)
{
	Assert(sort->nruns == 0 && sort->file == NULL);
	INSTR_TIME_SET_CURRENT(sort->start_time);
	sort->options = *options;
	if (options->bound == 0)
		sort->options.bound = 1;
	sort->budget = runsort_cost_budget(options, sort->fixed_overhead);
	sort->stats = (RunsortStats) {0};
	sort->owner = CurrentResourceOwner;

	sort->order.nkeys = sort->nkeys - options->presorted_keys;
	sort->order.repaired_rows = 0;
	runsort_layout_forget_nulls(&sort->order.layout);

	/* The limit may have been lowered since the last sort. */
	runsort_arena_release(sort, sort->budget.arena);
	sort->arena_used = 0;
	sort->huge_page_credit = 0;
	runsort_input_begin(sort);
	runsort_trace(sort, "began, with %d keys, %d kB and the %s kernel",
				  sort->nkeys, options->memory_kb, runsort_kernel_name());
}

void
runsort_sort(Runsort *sort)
{
	MemoryContext caller_context =
		MemoryContextSwitchTo(sort->order.call_context);

	runsort_trace(sort, "took in %lld rows", (long long) sort->stats.rows);
	runsort_runs_close_open(sort);
	runsort_output_begin(sort);
	sort->stats.top_n =
		runsort_rows_wanted(sort, sort->stats.rows) < sort->stats.rows;

	MemoryContextSwitchTo(caller_context);
	runsort_add_time(sort, sort->start_time);
	runsort_trace(sort, "is ready to return rows");
}

static void
close_files(Runsort *sort)
{
	ListCell *cell;

	foreach(cell, sort->streams)
		runsort_file_close(lfirst(cell));
	list_free(sort->streams);
	sort->streams = NIL;

	if (sort->file != NULL)
	{
		runsort_file_close(sort->file);
		sort->file = NULL;
	}
	if (sort->write_buffer != NULL)
	{
		pfree(sort->write_buffer);
		sort->write_buffer = NULL;
	}
}

/* Release what the sort holds.  Ending it again does nothing. */
void
runsort_end(Runsort *sort)
{
	close_files(sort);
	runsort_cutoff_forget(&sort->cutoff);
	runsort_arena_release(sort, MAX_KEPT_ARENA);
	MemoryContextReset(sort->order.call_context);
	sort->nruns = 0;

	runsort_trace(sort,
				  "ended, having used %lld kB of memory and %lld kB of disk",
				  (long long) sort->stats.peak_memory / 1024,
				  (long long) sort->stats.temp_bytes / 1024);
	sort->options.trace = false;
}

const RunsortStats *
runsort_stats(Runsort *sort)
{
	sort->stats.repaired_rows = sort->order.repaired_rows;
	return &sort->stats;
}

/* Add the time since "start" to the sort's duration. */
void
runsort_add_time(Runsort *sort, instr_time start)
{
	instr_time now;

	INSTR_TIME_SET_CURRENT(now);
	INSTR_TIME_ACCUM_DIFF(sort->stats.duration, now, start);
}

/* Log a phase, with the time since the sort began. */
void
runsort_log_phase(const Runsort *sort, const char *format, ...)
{
	char phase[128];
	instr_time elapsed;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(phase, sizeof(phase), format, arguments);
	va_end(arguments);

	INSTR_TIME_SET_CURRENT(elapsed);
	INSTR_TIME_SUBTRACT(elapsed, sort->start_time);
	ereport(LOG,
			errmsg_internal("sort %s: %.3f ms", phase,
							INSTR_TIME_GET_MILLISEC(elapsed)),
			errhidestmt(true));
}
