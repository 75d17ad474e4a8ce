/*
 * sort.c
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

#include "settings.h"
#include "sort_nodes/figures.h"
#include "sort_nodes/plan_rows.h"
#include "sort_nodes/sort.h"

static inline SortState *
state_of(const RunsortSortNode *node)
{
	return castNode(SortState, node->base.state);
}

static Runsort *
create_sort(RunsortSortNode *node)
{
	SortState *state = state_of(node);
	Sort *plan = castNode(Sort, state->ss.ps.plan);
	MemoryContext caller_context;
	RunsortKeyDef *keys;
	Runsort *sort;

	caller_context = MemoryContextSwitchTo(state->ss.ps.state->es_query_cxt);

	keys = runsort_plan_keys(plan, node->needs.unordered_keys);
	sort = runsort_create(node->intake.form, ExecGetResultType(&state->ss.ps),
						  keys, plan->numCols);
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
	SortState *state = state_of(node);
	PlanState *child = outerPlanState(state);
	RunsortOptions options = runsort_settings_options(work_mem);
	ScanDirection direction;

	Assert(node->phase == RUNSORT_SORT_IDLE && !state->sort_Done);

	/* Core's Gather Merge would merge these rows with others, in full order. */
	if (node->parent != NULL && node->fill == NULL)
		node->needs = (RunsortNeeds) {0};
	if (node->sort == NULL)
		node->sort = create_sort(node);

	node->bound = node->fill != NULL ? RUNSORT_NO_BOUND : wanted_bound(state);
	options.bound = node->bound;
	options.quota = node->needs.quota;
	options.marked = node->needs.marked;
	options.expected_rows = child->plan->plan_rows;
	options.random_access = state->randomAccess;
	runsort_begin(node->sort, &options);

	direction = runsort_node_set_direction(&node->base, ForwardScanDirection);
	if (node->fill != NULL)
		node->fill(node->parent, node);
	else
		runsort_intake_drain(&node->intake, node->sort);
	runsort_node_set_direction(&node->base, direction);

	runsort_sort(node->sort);
	node->phase = RUNSORT_SORT_READING;

	if (node->needs.marked)
		runsort_mark_groups(node->sort, node->needs.quota.group_keys);

	runsort_block_clear(&node->block);
	if (node->block.width == 0 && node->intake.form == RUNSORT_NARROW_ROWS &&
		!state->randomAccess &&
		runsort_stats(node->sort)->rows >= RUNSORT_BLOCK_ROWS)
	{
		MemoryContext caller_context =
			MemoryContextSwitchTo(runsort_node_memory(&node->base));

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
	if (node->base.state->instrument != NULL)
		runsort_instruments_record_sort(state_of(node), &node->figures,
										runsort_figures_for_core(stats),
										runsort_figures_of_merge(stats));
}

static void
rescan(RunsortNode *base)
{
	RunsortSortNode *node = (RunsortSortNode *) base;

	Assert(node->phase == RUNSORT_SORT_READING);
	node->phase = RUNSORT_SORT_RESCANNED;
}

static void
end(RunsortNode *base)
{
	RunsortSortNode *node = (RunsortSortNode *) base;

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
	SortState *state = state_of(node);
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
		node->sort, node->intake.form,
		ScanDirectionIsForward(state->state->es_direction),
		state->ps_ResultTupleSlot);
}

/* The first fetch since the start or a rescan, and all that are core's. */
static pg_noinline TupleTableSlot *
start_fetching(RunsortSortNode *node)
{
	PlanState *state = node->base.state;

	if (state_of(node)->sort_Done)
		return node->base.core_fetch(state);

	if (node->phase == RUNSORT_SORT_RESCANNED)
		apply_rescan(node);

	if (node->phase == RUNSORT_SORT_IDLE)
	{
		if (node->fill == NULL &&
			!runsort_coverage_admit(RUNSORT_FOR_QUERY, node->obstacle,
									&node->history))
		{
			runsort_instruments_forget_sort(state_of(node), &node->figures);
			return node->base.core_fetch(state);
		}
		runsort_sort_node_sort(node);
	}

	node->phase = RUNSORT_SORT_READING;
	runsort_node_await_rescan(&node->base);

	get_row(node, state);
	show_figures(node);
	return state->ps_ResultTupleSlot;
}

static TupleTableSlot *
fetch(PlanState *state)
{
	RunsortSortNode *node = runsort_node_of(state);

	CHECK_FOR_INTERRUPTS();

	if (unlikely(node->phase != RUNSORT_SORT_READING))
		return start_fetching(node);

	/* Only a merge adds to the figures as its rows are read. */
	if (unlikely(!get_row(node, state)) &&
		runsort_stats(node->sort)->merge_passes > 0)
		show_figures(node);
	return state->ps_ResultTupleSlot;
}

static void
mark(RunsortNode *base)
{
	RunsortSortNode *node = (RunsortSortNode *) base;

	if (node->phase == RUNSORT_SORT_READING)
		runsort_mark(node->sort);
	else
		ExecSortMarkPos(state_of(node));
}

static void
restore(RunsortNode *base)
{
	RunsortSortNode *node = (RunsortSortNode *) base;

	if (node->phase == RUNSORT_SORT_READING)
		runsort_restore(node->sort);
	else
		ExecSortRestrPos(state_of(node));
}

static void
explain(RunsortNode *base, ExplainState *es)
{
	RunsortSortNode *node = (RunsortSortNode *) base;

	if (node->figures != NULL)
		runsort_figures_explain_own(state_of(node), node->figures,
									runsort_stats(node->sort), es);
	if (base->state->worker_instrument != NULL)
		runsort_figures_explain_workers(state_of(node), es);
}

static const RunsortNodeMethods methods = {
	.fetch = fetch,
	.rescan = rescan,
	.end = end,
	.mark = mark,
	.restore = restore,
	.explain = explain,
};

RunsortSortNode *
runsort_sort_node_find(PlanState *state)
{
	RunsortNode *node = runsort_node_find(state);

	return node != NULL && node->methods == &methods ?
			   (RunsortSortNode *) node :
			   NULL;
}

void
runsort_sort_node_attach(SortState *state)
{
	RunsortHistoryLine history = {.kind = "sort", .role = GetUserId()};
	RunsortSortNode *node;

	if (!runsort_coverage_admit(RUNSORT_FOR_QUERY,
								runsort_plan_obstacle(&state->ss.ps), &history))
		return;

	node =
		runsort_node_attach(&state->ss.ps, &methods, sizeof(RunsortSortNode));
	node->phase = RUNSORT_SORT_IDLE;
	node->history = history;
	runsort_intake_init(&node->intake, &state->ss.ps);
}
