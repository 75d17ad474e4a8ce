/*
 * runsort.c
 *	  The life cycle of a sort.  src/README describes the engine as a whole.
 */
#include "postgres.h"

#include "engine/merge/last_pass.h"
#include "engine/runsort.h"
#include "engine/share.h"
#include "key/unordered.h"

typedef enum Phase
{
	PHASE_IDLE,	  /* before begin, or after end */
	PHASE_TAKING, /* rows and streams may come in */
	PHASE_SORTED, /* rows may go out */
} Phase;

/* Rows go from the input, through the arena and the list, to the output. */
struct Runsort
{
	Phase phase;
	RunsortRowForm form;
	RunsortJob job;
	RunsortInput input;
	RunsortArena arena;
	RunsortRunList list;
	RunsortOutput output;

	RunsortOrder order;		/* on every key */
	RunsortOrder own_order; /* less those that stability stands in for */
	RunsortToast toast;
	Size fixed_overhead; /* the memory that all this takes */
};

Runsort *
runsort_create(RunsortRowForm form, TupleDesc desc, const RunsortKeyDef *keys,
			   int nkeys)
{
	MemoryContext context = AllocSetContextCreate(
		CurrentMemoryContext, "pg_runsort", RUNSORT_CONTEXT_SIZES);
	MemoryContext caller_context = MemoryContextSwitchTo(context);
	Runsort *sort = palloc0(sizeof(Runsort));
	RunsortOrder *order = &sort->order;

	Assert(nkeys > 0 && !keys[0].presorted);
	runsort_layout_init(&order->layout, form, desc, keys, nkeys);
	order->keys = palloc0(nkeys * sizeof(RunsortOrderKey));
	order->nkeys = nkeys;
	for (int i = 0; i < nkeys; i++)
	{
		if (keys[i].unordered)
			runsort_key_init_unordered(&order->keys[i].key, &keys[i]);
		else
			runsort_key_init(&order->keys[i].key, &keys[i]);
		order->keys[i].def = keys[i];
		order->keys[i].column = order->layout.keys[i];
		order->keys[i].has_heads = runsort_toast_has_heads(&keys[i]);
	}
	order->repaired_rows = &sort->job.stats.repaired_rows;
	order->toast = &sort->toast;
	pg_prng_seed(&order->pivots, 0);
	order->call_context = AllocSetContextCreate(context, "pg_runsort calls",
												RUNSORT_CONTEXT_SIZES);

	sort->own_order = *order;
	while (keys[sort->own_order.nkeys - 1].presorted)
		sort->own_order.nkeys--;

	sort->form = form;
	sort->job.context = context;
	sort->toast =
		(RunsortToast) {context, &sort->job.options, &sort->job.stats};
	sort->arena.job = &sort->job;
	runsort_run_list_init(&sort->list, &sort->arena, &sort->own_order, order);

	sort->fixed_overhead = MemoryContextMemAllocated(context, true);
	MemoryContextSwitchTo(caller_context);
	return sort;
}

void
runsort_destroy(Runsort *sort)
{
	runsort_end(sort);
	MemoryContextDelete(sort->job.context);
}

bool
runsort_distrust_codecs(Runsort *sort)
{
	RunsortOrderKey *keys = sort->order.keys;
	int nkeys = sort->order.nkeys;
	int proved = 0;
	bool unproved = false;

	Assert(sort->phase == PHASE_IDLE);
	for (int i = 0; i < nkeys; i++)
	{
		if (!runsort_key_is_exact(&keys[i].key))
			proved = i + 1;
	}

	/* To check those again would cost more than to prove the earlier keys. */
	for (int i = 0; i < proved; i++)
	{
		if (keys[i].key.kind == RUNSORT_KEY_EXACT)
			keys[i].key.kind = RUNSORT_KEY_GUESSED;
	}
	for (int i = proved; i < nkeys; i++)
	{
		/* A wrong codec may part equal values, and so upset the later keys. */
		unproved |= keys[i].key.kind != RUNSORT_KEY_INTEGER;
		keys[i].unproved = unproved;
	}
	return !unproved;
}

RunsortRowForm
runsort_form(const Runsort *sort)
{
	return sort->form;
}

void
runsort_begin(Runsort *sort, const RunsortOptions *options)
{
	RunsortJob *job = &sort->job;

	Assert(sort->phase == PHASE_IDLE);
	sort->phase = PHASE_TAKING;

	INSTR_TIME_SET_CURRENT(job->start_time);
	job->owner = CurrentResourceOwner;
	job->options = *options;
	if (options->bound == 0)
		job->options.bound = 1;
	job->budget = runsort_budget_divide(options, sort->fixed_overhead,
										sizeof(RunsortRun));
	job->stats = (RunsortStats) {0};

	runsort_layout_forget_nulls(&sort->order.layout);
	runsort_arena_begin(&sort->arena);
	runsort_run_list_begin(&sort->list);
	runsort_input_begin(&sort->input, &sort->list);
	runsort_trace(job, "began, with %d keys, %d kB and the %s kernel",
				  sort->order.nkeys, options->memory_kb, runsort_kernel_name());
}

void
runsort_put(Runsort *sort, const Datum *values, const bool *isnull)
{
	Assert(sort->phase == PHASE_TAKING && sort->form != RUNSORT_GIVEN_TUPLES);
	runsort_input_put(&sort->input, values, isnull);
}

void
runsort_put_many(Runsort *sort, const Datum *values, const bool *isnull,
				 int count)
{
	Assert(sort->phase == PHASE_TAKING && sort->form != RUNSORT_GIVEN_TUPLES);
	runsort_input_put_many(&sort->input, values, isnull, count);
}

void
runsort_put_tuples(Runsort *sort, const RunsortTuple *tuples, int count)
{
	Assert(sort->phase == PHASE_TAKING && sort->form != RUNSORT_NARROW_ROWS);
	runsort_input_put_tuples(&sort->input, tuples, count);
}

bool
runsort_wants_sifting(Runsort *sort)
{
	return runsort_cutoff_is_strict(&sort->list.cutoff);
}

int
runsort_sift(Runsort *sort, const Datum *values, const bool *isnull, int count,
			 int *kept)
{
	MemoryContext caller_context =
		MemoryContextSwitchTo(sort->order.call_context);
	int nkept;

	Assert(sort->phase == PHASE_TAKING && runsort_wants_sifting(sort));
	nkept = runsort_cutoff_sift(&sort->list.cutoff, &sort->own_order, values,
								isnull, count, kept);
	sort->job.stats.rows += count - nkept;
	MemoryContextSwitchTo(caller_context);
	return nkept;
}

void
runsort_sort_early(Runsort *sort)
{
	MemoryContext caller_context =
		MemoryContextSwitchTo(sort->order.call_context);

	Assert(sort->phase == PHASE_TAKING);
	runsort_input_close_run(&sort->input);
	runsort_last_pass_sort_early(&sort->list);
	MemoryContextSwitchTo(caller_context);
}

void
runsort_receive(Runsort *sort, RunsortStream *stream)
{
	MemoryContext caller_context =
		MemoryContextSwitchTo(sort->order.call_context);

	Assert(sort->phase == PHASE_TAKING && !runsort_is_bounded(&sort->job));
	runsort_share_receive(&sort->input, stream);
	MemoryContextSwitchTo(caller_context);
}

void
runsort_sort(Runsort *sort)
{
	RunsortJob *job = &sort->job;
	MemoryContext caller_context =
		MemoryContextSwitchTo(sort->order.call_context);

	Assert(sort->phase == PHASE_TAKING);
	runsort_trace(job, "took in %lld rows", (long long) job->stats.rows);
	runsort_input_close_run(&sort->input);
	runsort_input_end(&sort->input);
	runsort_output_begin(&sort->output, &sort->list);
	if (runsort_has_quota(job) && job->stats.rows > RUNSORT_BLOCK_ROWS)
		runsort_output_tally(&sort->output, job->options.quota, false);
	job->stats.top_n =
		runsort_rows_wanted(job, job->stats.rows) < job->stats.rows;
	sort->phase = PHASE_SORTED;

	MemoryContextSwitchTo(caller_context);
	runsort_job_add_time(job, job->start_time);
	runsort_trace(job, "is ready to return rows");
}

static inline RunsortOutput *
output_of(Runsort *sort)
{
	Assert(sort->phase == PHASE_SORTED);
	return &sort->output;
}

void
runsort_mark_groups(Runsort *sort, int nkeys)
{
	RunsortQuota quota = sort->job.options.quota;

	Assert(sort->job.options.marked);
	Assert(!runsort_has_quota(&sort->job) || quota.group_keys == nkeys);
	quota.group_keys = nkeys;
	runsort_output_tally(output_of(sort), quota, true);
}

RunsortRelation
runsort_relation(Runsort *sort)
{
	RunsortOutput *output = output_of(sort);

	Assert(output->tallying && output->position.returned > 0);
	return runsort_entry_relation(
		output->batch.entries[output->position.returned - 1]);
}

bool
runsort_get(Runsort *sort, bool forward, Datum *values, bool *isnull)
{
	return runsort_output_get(output_of(sort), forward, values, isnull);
}

MinimalTuple
runsort_get_tuple(Runsort *sort, bool forward)
{
	return runsort_output_get_tuple(output_of(sort), forward);
}

int
runsort_get_many(Runsort *sort, Datum *values, bool *isnull, uint8 *relations,
				 int most)
{
	return runsort_output_get_many(output_of(sort), values, isnull, relations,
								   most);
}

int64
runsort_skip(Runsort *sort, int64 rows)
{
	return runsort_output_skip(output_of(sort), rows);
}

void
runsort_rescan(Runsort *sort)
{
	runsort_output_rescan(output_of(sort));
}

void
runsort_mark(Runsort *sort)
{
	runsort_output_mark(output_of(sort));
}

void
runsort_restore(Runsort *sort)
{
	runsort_output_restore(output_of(sort));
}

void
runsort_send(Runsort *sort, RunsortStream *stream)
{
	Assert(!runsort_is_bounded(&sort->job) && !sort->job.options.random_access);
	runsort_share_send(output_of(sort), stream);
}

/* Release what the sort holds.  Ending it again does nothing. */
void
runsort_end(Runsort *sort)
{
	RunsortJob *job = &sort->job;

	if (sort->phase == PHASE_IDLE)
		return;
	sort->phase = PHASE_IDLE;

	runsort_input_end(&sort->input);
	runsort_run_list_end(&sort->list);
	runsort_arena_end(&sort->arena);
	MemoryContextReset(sort->order.call_context);
	runsort_trace(job,
				  "ended, having used %lld kB of memory and %lld kB of disk",
				  (long long) job->stats.peak_memory / 1024,
				  (long long) job->stats.temp_bytes / 1024);
}

const RunsortStats *
runsort_stats(Runsort *sort)
{
	return &sort->job.stats;
}
