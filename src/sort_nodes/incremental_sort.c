/*
 * incremental_sort.c
 *	  The Incremental Sort node, run by the engine.
 *
 * The input comes in groups that agree on the leading keys.  Small groups are
 * gathered into a bundle and sorted on all the keys.  If a bundle's last group
 * turns out to be large, we cut the bundle short.  That group's rows come last
 * in it, and when the reader reaches them they move to a second sort, on the
 * remaining keys alone, which also takes the rest of the group.
 *
 * The thresholds are those of ExecIncrementalSort, so that no row is asked of
 * the child earlier than it would be there.
 *
 * Core's tuplesorts stay NULL or idle.  Its rescan still restarts the child.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"

#include "hooks/node.h"
#include "settings.h"
#include "sort_nodes/figures.h"
#include "sort_nodes/incremental_sort.h"
#include "sort_nodes/intake.h"
#include "sort_nodes/matcher.h"
#include "sort_nodes/plan_rows.h"

/* A bundle ends with the group of this row, or is cut short after the other. */
#define MIN_BUNDLE_ROWS 32
#define MAX_BUNDLE_ROWS 65

typedef enum Phase
{
	PHASE_UNSTARTED, /* no fetch since the start or a rescan */
	PHASE_CORE,		 /* core sorts until the next rescan */
	PHASE_WHOLE,	 /* returning all the rows of the open sort, if any */
	PHASE_CUT		 /* returning a bundle's rows up to its unfinished group */
} Phase;

/* What we keep for an IncrementalSortState. */
typedef struct IncrementalNode
{
	RunsortNode base;
	Phase phase;
	RunsortIntake intake;
	RunsortNeeds needs;
	Runsort *open; /* one of the next two, or NULL */
	Runsort *bundle_sort;
	Runsort *group_sort;
	RunsortMatcher last_group;
	TupleTableSlot *read_ahead; /* the next bundle's first row, or empty */
	bool input_ended;
	int64 returned_rows;
	int64 last_group_rows;
	RunsortHistoryLine history;
} IncrementalNode;

static void
create_sorts(IncrementalNode *node)
{
	PlanState *state = node->base.state;
	IncrementalSort *plan = castNode(IncrementalSort, state->plan);
	MemoryContext caller_context =
		MemoryContextSwitchTo(state->state->es_query_cxt);
	TupleDesc desc = ExecGetResultType(state);
	int presorted = plan->nPresortedCols;
	RunsortKeyDef *keys =
		runsort_plan_keys(&plan->sort, Min(node->needs.unordered_keys,
										   plan->sort.numCols - presorted));

	node->bundle_sort =
		runsort_create(node->intake.form, desc, keys, plan->sort.numCols);
	node->group_sort = runsort_create(node->intake.form, desc, keys + presorted,
									  plan->sort.numCols - presorted);
	runsort_matcher_init(&node->last_group, desc, keys, presorted);
	node->read_ahead =
		ExecInitExtraTupleSlot(state->state, desc, &TTSOpsMinimalTuple);
	MemoryContextSwitchTo(caller_context);
}

static int64
rows_still_wanted(const IncrementalNode *node)
{
	const IncrementalSortState *state =
		castNode(IncrementalSortState, node->base.state);

	if (!state->bounded || state->bound <= node->returned_rows)
		return RUNSORT_NO_BOUND;
	return state->bound - node->returned_rows;
}

/* A quota can be met only if no group of the parent's spans two of ours. */
static inline bool
has_quota(const IncrementalNode *node)
{
	return node->needs.quota.counting != RUNSORT_NO_QUOTA &&
		   node->needs.quota.group_keys >= node->last_group.nkeys;
}

static void
begin_sort(IncrementalNode *node, Runsort *sort, int64 expected_rows)
{
	RunsortOptions options = runsort_settings_options(work_mem);

	options.bound = rows_still_wanted(node);
	options.expected_rows = (double) expected_rows;

	/* A bundle is too small to repay a quota. */
	if (sort == node->group_sort && has_quota(node))
	{
		options.quota = node->needs.quota;
		options.quota.group_keys -= node->last_group.nkeys;
		options.quota.peer_keys -= node->last_group.nkeys;
		options.marked = true;
	}
	runsort_begin(sort, &options);
}

static void
open_sort(IncrementalNode *node, Runsort *sort, Phase phase)
{
	Assert(node->open == NULL);
	runsort_sort(sort);
	node->open = sort;
	node->phase = phase;

	if (node->history.id == 0)
		runsort_history_show(&node->history, runsort_stats(sort));

	/* Bundles are EXPLAIN's "Full-sort Groups", and the rest "Pre-sorted". */
	if (node->base.state->instrument != NULL)
		runsort_instruments_record_group(
			castNode(IncrementalSortState, node->base.state),
			sort == node->bundle_sort,
			runsort_figures_for_core(runsort_stats(sort)));
}

/* The history counts "moved_rows" with the sort that they went to. */
static void
close_sort(IncrementalNode *node, int64 moved_rows)
{
	RunsortStats stats;

	if (node->open == NULL)
		return;

	stats = *runsort_stats(node->open);
	stats.rows -= moved_rows;
	runsort_history_finish(&node->history, &stats);
	runsort_end(node->open);
	node->open = NULL;
}

/* The child's next row, or NULL. */
static inline TupleTableSlot *
next_input(IncrementalNode *node)
{
	TupleTableSlot *slot = ExecProcNode(outerPlanState(node->base.state));

	if (TupIsNull(slot))
	{
		node->input_ended = true;
		return NULL;
	}
	return slot;
}

static inline bool
in_last_group(IncrementalNode *node, TupleTableSlot *slot)
{
	slot_getsomeattrs(slot, node->last_group.width);
	return runsort_matcher_matches(&node->last_group, slot->tts_values,
								   slot->tts_isnull);
}

static pg_attribute_always_inline bool
get_row(IncrementalNode *node, TupleTableSlot *slot)
{
	return runsort_plan_get_row(node->open, node->intake.form, true, slot);
}

/* Put at most so many more rows of the last group.  Returns if it ended. */
static bool
put_rest_of_group(IncrementalNode *node, Runsort *sort, int64 most_rows)
{
	for (; most_rows > 0; most_rows--)
	{
		TupleTableSlot *slot = next_input(node);

		if (slot == NULL)
			return true;
		if (!in_last_group(node, slot))
		{
			Assert(TTS_EMPTY(node->read_ahead));
			ExecCopySlot(node->read_ahead, slot);
			return true;
		}
		runsort_intake_put(&node->intake, sort, slot);
	}
	return false;
}

static void
sort_bundle(IncrementalNode *node)
{
	Runsort *sort = node->bundle_sort;
	int64 wanted = rows_still_wanted(node);
	int64 least = wanted == RUNSORT_NO_BOUND ? MIN_BUNDLE_ROWS :
											   Min(wanted, MIN_BUNDLE_ROWS);
	TupleTableSlot *slot = node->read_ahead;
	bool whole = true;

	Assert(!node->input_ended && least > 0);
	begin_sort(node, sort, least);

	if (TTS_EMPTY(slot))
		slot = next_input(node);

	for (int64 rows = 1; slot != NULL; rows++, slot = next_input(node))
	{
		runsort_intake_put(&node->intake, sort, slot);
		if (rows == least)
		{
			slot_getsomeattrs(slot, node->last_group.width);
			runsort_matcher_remember(&node->last_group, slot->tts_values,
									 slot->tts_isnull);
			break;
		}
	}
	ExecClearTuple(node->read_ahead);

	if (!node->input_ended)
		whole = put_rest_of_group(node, sort, MAX_BUNDLE_ROWS - least);
	open_sort(node, sort, whole ? PHASE_WHOLE : PHASE_CUT);
}

/* "slot" has the first of the rows of a cut bundle's unfinished group. */
static void
sort_large_group(IncrementalNode *node, TupleTableSlot *slot)
{
	Runsort *sort = node->group_sort;
	int64 wanted = rows_still_wanted(node);
	int64 moved_rows = 0;

	Assert(node->phase == PHASE_CUT && node->open == node->bundle_sort);
	begin_sort(node, sort, node->last_group_rows);
	do
		runsort_intake_put(&node->intake, sort, slot);
	while (++moved_rows != wanted && get_row(node, slot));
	close_sort(node, moved_rows);

	put_rest_of_group(node, sort, PG_INT64_MAX);
	open_sort(node, sort, PHASE_WHOLE);
	if (has_quota(node))
		runsort_mark_groups(sort, node->needs.quota.group_keys -
									  node->last_group.nkeys);
	node->last_group_rows = runsort_stats(sort)->rows;
}

static void
rescan_or_end(RunsortNode *base)
{
	IncrementalNode *node = (IncrementalNode *) base;

	close_sort(node, 0);
	node->phase = PHASE_UNSTARTED;
}

static void
start(IncrementalNode *node)
{
	Assert(node->phase == PHASE_UNSTARTED && node->open == NULL);
	runsort_node_await_rescan(&node->base);
	if (!runsort_coverage_admit(RUNSORT_FOR_QUERY, RUNSORT_NO_OBSTACLE,
								&node->history))
	{
		node->phase = PHASE_CORE;
		return;
	}

	if (node->bundle_sort == NULL)
		create_sorts(node);
	ExecClearTuple(node->read_ahead);
	node->phase = PHASE_WHOLE;
	node->input_ended = false;
	node->returned_rows = 0;
}

/* Every fetch but that of the next row of a whole sort. */
static pg_noinline TupleTableSlot *
fetch_slowly(IncrementalNode *node)
{
	PlanState *state = node->base.state;
	TupleTableSlot *slot = state->ps_ResultTupleSlot;
	ScanDirection direction;

	if (node->phase == PHASE_UNSTARTED)
		start(node);
	if (node->phase == PHASE_CORE)
		return node->base.core_fetch(state);

	direction = runsort_node_set_direction(&node->base, ForwardScanDirection);
	for (;;)
	{
		if (node->open == NULL || !get_row(node, slot))
		{
			close_sort(node, 0);
			if (node->input_ended)
				break;
			sort_bundle(node);
		}
		else if (node->phase == PHASE_CUT && in_last_group(node, slot))
			sort_large_group(node, slot);
		else
		{
			node->returned_rows++;
			break;
		}
	}
	runsort_node_set_direction(&node->base, direction);
	return slot;
}

static TupleTableSlot *
fetch(PlanState *state)
{
	IncrementalNode *node = runsort_node_of(state);

	CHECK_FOR_INTERRUPTS();

	if (likely(node->phase == PHASE_WHOLE && node->open != NULL))
	{
		if (get_row(node, state->ps_ResultTupleSlot))
		{
			node->returned_rows++;
			return state->ps_ResultTupleSlot;
		}
		close_sort(node, 0);
	}
	return fetch_slowly(node);
}

static const RunsortNodeMethods methods = {
	.fetch = fetch,
	.rescan = rescan_or_end,
	.end = rescan_or_end,
};

RunsortNeeds *
runsort_incremental_sort_needs(PlanState *state)
{
	RunsortNode *node = runsort_node_find(state);

	return node != NULL && node->methods == &methods ?
			   &((IncrementalNode *) node)->needs :
			   NULL;
}

void
runsort_incremental_sort_attach(IncrementalSortState *state)
{
	RunsortHistoryLine history = {.kind = "incremental sort",
								  .role = GetUserId()};
	IncrementalNode *node;

	if (!runsort_coverage_admit(RUNSORT_FOR_QUERY,
								runsort_plan_obstacle(&state->ss.ps), &history))
		return;

	node =
		runsort_node_attach(&state->ss.ps, &methods, sizeof(IncrementalNode));
	node->phase = PHASE_UNSTARTED;
	node->history = history;
	runsort_intake_init(&node->intake, &state->ss.ps);
}
