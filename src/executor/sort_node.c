/*
 * sort_node.c
 *	  The Sort node, run by the engine.
 *
 * While the engine holds the rows, the SortState's sort_Done stays false and
 * its tuplesortstate NULL.  Core's rescan, mark, restore and end then do
 * nothing, and we supply their effects.  Each sort of a rescanned node goes to
 * the engine or to core afresh, and whichever has the rows keeps them until a
 * rescan discards them.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "executor/nodeSort.h"
#include "miscadmin.h"

#include "executor/gather_merge.h"
#include "executor/plan_rows.h"
#include "executor/sort_explain.h"
#include "executor/sort_node.h"
#include "settings.h"

static Runsort *
create_sort(SortState *state)
{
	Sort *plan = castNode(Sort, state->ss.ps.plan);
	MemoryContext caller_context;
	RunsortKeyDef *keys;
	Runsort *sort;

	caller_context = MemoryContextSwitchTo(state->ss.ps.state->es_query_cxt);

	keys = runsort_plan_keys(plan);
	sort =
		runsort_create(ExecGetResultType(&state->ss.ps), keys, plan->numCols);
	pfree(keys);

	MemoryContextSwitchTo(caller_context);
	return sort;
}

/* ExecSetTupleBound takes a LIMIT plus OFFSET that overflowed for no bound. */
static int64
wanted_bound(const SortState *state)
{
	return state->bounded ? state->bound : RUNSORT_NO_BOUND;
}

void
runsort_sort_node_sort(RunsortSortNode *node)
{
	SortState *state = node->state;
	EState *estate = state->ss.ps.state;
	PlanState *child = outerPlanState(state);
	ScanDirection direction = estate->es_direction;
	RunsortOptions options = runsort_settings_options(work_mem);
	bool gathering = runsort_gather_merge_is_active(node);

	if (node->sort == NULL)
		node->sort = create_sort(state);

	node->bound = gathering ? RUNSORT_NO_BOUND : wanted_bound(state);
	options.bound = node->bound;
	options.expected_rows = child->plan->plan_rows;
	options.random_access = state->randomAccess;
	runsort_begin(node->sort, &options);

	estate->es_direction = ForwardScanDirection;
	if (gathering)
		runsort_gather_merge_fill(node);
	else
		runsort_intake_drain(&node->intake, node->sort);
	estate->es_direction = direction;

	runsort_sort(node->sort);
	node->phase = RUNSORT_SORT_READING;

	runsort_block_clear(&node->block);
	if (node->block.width == 0 && !state->randomAccess &&
		runsort_stats(node->sort)->rows >= RUNSORT_BLOCK_ROWS)
	{
		MemoryContext caller_context =
			MemoryContextSwitchTo(estate->es_query_cxt);

		runsort_block_init(&node->block, ExecGetResultType(child)->natts);
		MemoryContextSwitchTo(caller_context);
	}
}

static void
end_sort(RunsortSortNode *node)
{
	runsort_history_finish(&node->history, runsort_stats(node->sort));
	runsort_end(node->sort);
	node->phase = RUNSORT_SORT_IDLE;
}

/* Bring the history and EXPLAIN up to date with a sort that is being read. */
static void
show_figures(RunsortSortNode *node)
{
	const RunsortStats *stats = runsort_stats(node->sort);

	runsort_history_show(&node->history, stats);
	if (node->state->ss.ps.instrument != NULL)
		runsort_sort_explain_record(node, stats);
}

static void
at_rescan(Datum arg)
{
	RunsortSortNode *node = (RunsortSortNode *) DatumGetPointer(arg);

	node->phase = RUNSORT_SORT_RESCANNED;
}

static void
at_end(Datum arg)
{
	RunsortSortNode *node = (RunsortSortNode *) DatumGetPointer(arg);

	if (node->phase != RUNSORT_SORT_IDLE)
		end_sort(node);
}

/*
 * Apply the rule of ExecReScanSort, once for all the rescans since the last
 * fetch.  Waiting loses nothing: changed parameters collect in the child's
 * chgParam until it is rescanned, the latest bound is the one that counts, and
 * any node must bear a late rescan, as that is what changed parameters get.
 */
static void
apply_rescan(RunsortSortNode *node)
{
	SortState *state = node->state;
	PlanState *child = outerPlanState(state);

	if (state->randomAccess && child->chgParam == NULL &&
		node->bound == wanted_bound(state))
	{
		runsort_rescan(node->sort);
		return;
	}

	end_sort(node);

	/* Otherwise ExecProcNode rescans it. */
	if (child->chgParam == NULL)
		ExecReScan(child);
}

static pg_attribute_always_inline bool
get_row(RunsortSortNode *node, PlanState *state)
{
	if (node->block.width > 0)
		return runsort_plan_next_row(&node->block, node->sort,
									 state->ps_ResultTupleSlot);
	return runsort_plan_get_row(
		node->sort, ScanDirectionIsForward(state->state->es_direction),
		state->ps_ResultTupleSlot);
}

static TupleTableSlot *
sort_in_core(RunsortSortNode *node)
{
	if (runsort_enabled)
		runsort_history_left_to_core(&node->history, node->left_to_core);
	runsort_sort_explain_forget(node);
	return node->core_fetch(&node->state->ss.ps);
}

/* The first fetch since the start or a rescan, and all that are core's. */
static pg_noinline TupleTableSlot *
start_fetching(RunsortSortNode *node)
{
	PlanState *state = &node->state->ss.ps;

	if (node->state->sort_Done)
		return node->core_fetch(state);

	if (node->phase == RUNSORT_SORT_RESCANNED)
		apply_rescan(node);

	if (node->phase == RUNSORT_SORT_IDLE)
	{
		if ((!runsort_enabled || node->left_to_core != NULL) &&
			!runsort_gather_merge_is_active(node))
			return sort_in_core(node);
		runsort_sort_node_sort(node);
	}

	node->phase = RUNSORT_SORT_READING;
	runsort_lifecycle_await_rescan(&node->lifecycle, at_rescan);

	get_row(node, state);
	show_figures(node);
	return state->ps_ResultTupleSlot;
}

static TupleTableSlot *
fetch(PlanState *state)
{
	RunsortSortNode *node = runsort_sort_node_of(state);

	CHECK_FOR_INTERRUPTS();

	if (unlikely(node->phase != RUNSORT_SORT_READING))
		return start_fetching(node);

	if (unlikely(!get_row(node, state)))
		show_figures(node);
	return state->ps_ResultTupleSlot;
}

void
runsort_sort_node_mark(RunsortSortNode *node)
{
	if (node->phase == RUNSORT_SORT_READING)
		runsort_mark(node->sort);
	else
		ExecSortMarkPos(node->state);
}

void
runsort_sort_node_restore(RunsortSortNode *node)
{
	if (node->phase == RUNSORT_SORT_READING)
		runsort_restore(node->sort);
	else
		ExecSortRestrPos(node->state);
}

RunsortSortNode *
runsort_sort_node_find(PlanState *state)
{
	if (state == NULL || !IsA(state, SortState))
		return NULL;
	return (RunsortSortNode *) runsort_lifecycle_find(state);
}

void
runsort_sort_node_attach(SortState *state)
{
	RunsortHistoryLine history = {.kind = "sort", .role = GetUserId()};
	RunsortSortNode *node;

	if (!runsort_lifecycle_is_vacant(&state->ss.ps, &history))
		return;

	node = palloc0(sizeof(RunsortSortNode));
	node->phase = RUNSORT_SORT_IDLE;
	node->state = state;
	node->core_fetch = state->ss.ps.ExecProcNodeReal;
	node->history = history;
	node->intake.child = outerPlanState(state);

	runsort_lifecycle_attach(&node->lifecycle, &state->ss.ps, at_end);
	ExecSetExecProcNode(&state->ss.ps, fetch);
}
