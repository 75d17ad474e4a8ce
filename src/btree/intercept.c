/*
 * intercept.c
 *	  Taking over the server's btree builds.
 *
 * Every build goes through index_build(), which asks the planner for a number
 * of workers and then calls the ambuild method in the index's relcache entry.
 * The planner runs a hook, where we put our own method into that entry.  The
 * entry owns its table of methods and, being open, keeps it through any
 * invalidation.  No catalog changes, and a build that we miss is core's.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "access/table.h"
#include "catalog/catalog.h"
#include "commands/defrem.h"
#include "miscadmin.h"
#include "optimizer/plancat.h"
#include "storage/lmgr.h"
#include "tcop/utility.h"
#include "utils/rel.h"

#include "btree/build.h"
#include "btree/intercept.h"
#include "settings.h"

static get_relation_info_hook_type next_relation_info_hook;
static ProcessUtility_hook_type next_utility_hook;

/* Who issued the innermost running command that builds indexes, if any. */
static Oid command_role = InvalidOid;

/* Is max_parallel_maintenance_workers really 0, whatever it reads? */
static bool workers_forbidden = false;

static bool
builds_enabled(void)
{
	return runsort_enabled && runsort_index_builds;
}

static IndexBuildResult *
intercepted_build(Relation heap, Relation index, IndexInfo *info)
{
	index->rd_indam->ambuild = btbuild;

	/* We may have been put here long ago, during a sibling's build. */
	if (!builds_enabled())
		return btbuild(heap, index, info);

	return runsort_build_index(heap, index, info,
							   OidIsValid(command_role) ? command_role :
														  GetUserId());
}

/*
 * The hook is not told which index is about to be built, so take every one
 * that could be: those that this backend has both locked and open.  Taking a
 * lock here could make us wait for another backend's build.
 */
static void
intercept_open_btrees(Relation heap)
{
	List *indexes = RelationGetIndexList(heap);
	ListCell *cell;

	foreach(cell, indexes)
	{
		Relation index;

		if (!CheckRelationOidLockedByMe(lfirst_oid(cell), RowExclusiveLock,
										true))
			continue;

		index = RelationIdGetRelation(lfirst_oid(cell));
		if (!RelationIsValid(index))
			continue;
		if (index->rd_refcnt > 1 && index->rd_rel->relkind == RELKIND_INDEX &&
			index->rd_rel->relam == BTREE_AM_OID &&
			index->rd_indam->ambuild == btbuild)
			index->rd_indam->ambuild = intercepted_build;
		RelationClose(index);
	}
	list_free(indexes);
}

static void
relation_info_hook(PlannerInfo *root, Oid relid, bool inhparent,
				   RelOptInfo *rel)
{
	Relation heap;

	if (next_relation_info_hook)
		next_relation_info_hook(root, relid, inhparent, rel);

	/* Only plan_create_index_workers() makes up a query like this. */
	if (!inhparent || root->parse->jointree != NULL)
		return;

	if (workers_forbidden)
		rel->rel_parallel_workers = 0;
	if (!builds_enabled())
		return;

	/* Catalogs and TOAST tables have locking rules of their own. */
	heap = table_open(relid, NoLock);
	if (!IsSystemRelation(heap))
		intercept_open_btrees(heap);
	table_close(heap, NoLock);
}

static bool
is_vacuum_full(VacuumStmt *statement)
{
	bool full = false;
	ListCell *cell;

	if (!statement->is_vacuumcmd)
		return false;

	foreach(cell, statement->options)
	{
		DefElem *option = lfirst_node(DefElem, cell);

		if (strcmp(option->defname, "full") == 0)
			full = defGetBoolean(option);
	}
	return full;
}

static bool
may_build_indexes(Node *statement)
{
	switch (nodeTag(statement))
	{
		case T_AlterTableStmt:
		case T_ClusterStmt:
		case T_CreateStmt:
		case T_IndexStmt:
		case T_RefreshMatViewStmt:
		case T_ReindexStmt:
		case T_TruncateStmt:
			return true;
		case T_VacuumStmt:
			return is_vacuum_full(castNode(VacuumStmt, statement));
		default:
			return false;
	}
}

/*
 * Note who issues the command: by the time of the build, the current user is
 * the table's owner.
 *
 * Also, with max_parallel_maintenance_workers at 0 the planner would return
 * before its hook.  So the variable reads 1 during the command, and the hook
 * denies the workers instead.  The GUC stack cannot do this, as it does not
 * survive the commits within CONCURRENTLY.
 */
static void
utility_hook(PlannedStmt *statement, const char *query, bool read_only_tree,
			 ProcessUtilityContext context, ParamListInfo params,
			 QueryEnvironment *environment, DestReceiver *dest,
			 QueryCompletion *completion)
{
	ProcessUtility_hook_type run =
		next_utility_hook ? next_utility_hook : standard_ProcessUtility;
	Oid outer_role = command_role;
	bool outer_forbidden = workers_forbidden;
	bool no_workers = max_parallel_maintenance_workers == 0;

	if (!builds_enabled() || !may_build_indexes(statement->utilityStmt))
	{
		run(statement, query, read_only_tree, context, params, environment,
			dest, completion);
		return;
	}

	command_role = GetUserId();
	if (no_workers)
	{
		max_parallel_maintenance_workers = 1;
		workers_forbidden = true;
	}

	PG_TRY();
	{
		run(statement, query, read_only_tree, context, params, environment,
			dest, completion);
	}
	PG_FINALLY();
	{
		command_role = outer_role;
		workers_forbidden = outer_forbidden;
		if (no_workers)
			max_parallel_maintenance_workers = 0;
	}
	PG_END_TRY();
}

void
runsort_btree_init(void)
{
	next_relation_info_hook = get_relation_info_hook;
	get_relation_info_hook = relation_info_hook;
	next_utility_hook = ProcessUtility_hook;
	ProcessUtility_hook = utility_hook;
}
