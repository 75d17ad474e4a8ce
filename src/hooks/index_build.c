/*
 * index_build.c
 *	  Taking over the server's index builds.
 *
 * Device: the private method table.  Every build goes through index_build(),
 * which asks the planner for a number of workers and then calls the ambuild
 * method of the index's relcache entry.  The planner runs a hook, where we
 * point that entry at a copy of its table of methods, with our own ambuild.
 * Being open, the entry keeps it through any invalidation.  No catalog changes,
 * and a build that we miss is core's.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/catalog.h"
#include "commands/defrem.h"
#include "miscadmin.h"
#include "optimizer/plancat.h"
#include "storage/lmgr.h"
#include "tcop/utility.h"
#include "utils/rel.h"

#include "coverage.h"
#include "hooks/index_build.h"
#include "hooks/worker_limit.h"

typedef struct PrivateTable
{
	IndexAmRoutine routine;
	IndexAmRoutine *original;
	struct PrivateTable *self; /* tells it from another extension's copy */
} PrivateTable;

static const RunsortIndexMethod *index_methods;
static int index_method_count;

static get_relation_info_hook_type next_relation_info_hook;
static ProcessUtility_hook_type next_utility_hook;

/* Who issued the innermost running command that builds indexes, if any. */
static Oid command_role = InvalidOid;

static IndexBuildResult *intercepted_build(Relation heap, Relation index,
										   IndexInfo *info);

static const RunsortIndexMethod *
find_method(Relation index)
{
	for (int i = 0; i < index_method_count; i++)
	{
		if (index_methods[i].access_method == index->rd_rel->relam)
			return &index_methods[i];
	}
	return NULL;
}

/* If another extension has come after us, we stay in its chain. */
static void
restore_table(Relation index)
{
	PrivateTable *table = (PrivateTable *) index->rd_indam;

	if (index->rd_indam->ambuild != intercepted_build || table->self != table)
		return;
	index->rd_indam = table->original;
	pfree(table);
}

static IndexBuildResult *
intercepted_build(Relation heap, Relation index, IndexInfo *info)
{
	const RunsortIndexMethod *method = find_method(index);

	Assert(method != NULL);
	restore_table(index);

	/* We may have been put here long ago, during a sibling's build. */
	if (!runsort_coverage_is_on(RUNSORT_FOR_INDEX))
		return method->core_build(heap, index, info);

	return method->build(heap, index, info,
						 OidIsValid(command_role) ? command_role : GetUserId());
}

static void
intercept(Relation index)
{
	const RunsortIndexMethod *method = find_method(index);
	PrivateTable *table;

	if (method == NULL || index->rd_indam->ambuild != method->core_build)
		return;

	/* Core's table may be shared.  An unused copy goes when the entry does. */
	Assert(index->rd_refcnt > 1 && IsA(index->rd_indam, IndexAmRoutine));
	table = MemoryContextAlloc(index->rd_indexcxt, sizeof(PrivateTable));
	*table = (PrivateTable) {*index->rd_indam, index->rd_indam, table};
	table->routine.ambuild = intercepted_build;
	index->rd_indam = &table->routine;
}

/*
 * The hook is not told which index is about to be built, so take every one
 * that could be: those that this backend has both locked and open.  Taking a
 * lock here could make us wait for another backend's build.
 */
static void
intercept_open_indexes(Relation heap)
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
		if (index->rd_refcnt > 1 && index->rd_rel->relkind == RELKIND_INDEX)
			intercept(index);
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

	runsort_worker_limit_apply(rel);
	if (!runsort_coverage_is_on(RUNSORT_FOR_INDEX))
		return;

	/* Catalogs and TOAST tables have locking rules of their own. */
	heap = table_open(relid, NoLock);
	if (!IsSystemRelation(heap))
		intercept_open_indexes(heap);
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

/* Note who issues the command: the build will run as the table's owner. */
static void
utility_hook(PlannedStmt *statement, const char *query, bool read_only_tree,
			 ProcessUtilityContext context, ParamListInfo params,
			 QueryEnvironment *environment, DestReceiver *dest,
			 QueryCompletion *completion)
{
	ProcessUtility_hook_type run =
		next_utility_hook ? next_utility_hook : standard_ProcessUtility;
	Oid outer_role = command_role;
	bool shadowed;

	if (!runsort_coverage_is_on(RUNSORT_FOR_INDEX) ||
		!may_build_indexes(statement->utilityStmt))
	{
		run(statement, query, read_only_tree, context, params, environment,
			dest, completion);
		return;
	}

	command_role = GetUserId();
	shadowed = runsort_worker_limit_shadow();

	PG_TRY();
	{
		run(statement, query, read_only_tree, context, params, environment,
			dest, completion);
	}
	PG_FINALLY();
	{
		command_role = outer_role;
		if (shadowed)
			runsort_worker_limit_unshadow();
	}
	PG_END_TRY();
}

void
runsort_index_build_init(const RunsortIndexMethod *methods, int count)
{
	index_methods = methods;
	index_method_count = count;

	next_relation_info_hook = get_relation_info_hook;
	get_relation_info_hook = relation_info_hook;
	next_utility_hook = ProcessUtility_hook;
	ProcessUtility_hook = utility_hook;
}
