/*
 * worker_limit.c
 *	  Reaching the planner's hook when an index build may have no workers.
 *
 * Device: the shadowed setting.  If max_parallel_maintenance_workers is 0,
 * plan_create_index_workers() returns before its hook.  A SET of our own would
 * not survive the commits within CONCURRENTLY.  So for the length of a command
 * the C variable is 1, and the setting lives in a variable of ours.  SHOW, SET
 * and its undoing all see the true value there, and the hook enforces it.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "compat.h"
#include "hooks/worker_limit.h"

static struct config_int *setting = NULL;
static bool shadowed = false;
static int true_limit;

bool
runsort_worker_limit_shadow(void)
{
	if (max_parallel_maintenance_workers != 0)
		return false;

	if (setting == NULL)
		setting = (struct config_int *) runsort_find_option(
			"max_parallel_maintenance_workers");
	Assert(!shadowed && setting->gen.vartype == PGC_INT);
	Assert(setting->variable == &max_parallel_maintenance_workers);

	true_limit = 0;
	setting->variable = &true_limit;
	max_parallel_maintenance_workers = 1;
	shadowed = true;
	return true;
}

void
runsort_worker_limit_unshadow(void)
{
	Assert(shadowed && setting->variable == &true_limit);
	max_parallel_maintenance_workers = true_limit;
	setting->variable = &max_parallel_maintenance_workers;
	shadowed = false;
}

void
runsort_worker_limit_apply(RelOptInfo *rel)
{
	if (!shadowed)
		return;
	if (true_limit == 0)
		rel->rel_parallel_workers = 0;
	else
		max_parallel_maintenance_workers = true_limit;
}
