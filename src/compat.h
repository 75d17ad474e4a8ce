/*
 * compat.h
 *	  Every difference between PostgreSQL 15, 16, 17 and 18.
 *
 * Shims have the shape of the newest API.  No other file tests
 * PG_VERSION_NUM.
 */
#ifndef RUNSORT_COMPAT_H
#define RUNSORT_COMPAT_H

#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 190000
#error "pg_runsort supports PostgreSQL 15 to 18"
#endif

#include "executor/instrument.h"
#include "utils/pg_locale.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

/* How get_ordering_op_properties tells "<" from ">". */
#if PG_VERSION_NUM >= 180000
#include "access/cmptype.h"
typedef CompareType RunsortCompareType;
#define RUNSORT_COMPARE_GT COMPARE_GT
#else
#include "access/stratnum.h"
typedef int16 RunsortCompareType;
#define RUNSORT_COMPARE_GT BTGreaterStrategyNumber
#endif

/* Does the collation compare strings byte by byte? */
static inline bool
runsort_collation_is_c(Oid collation)
{
#if PG_VERSION_NUM >= 180000
	return OidIsValid(collation) &&
		   pg_newlocale_from_collation(collation)->collate_is_c;
#else
	return lc_collate_is_c(collation);
#endif
}

/* 18 records a library's name and version; 15 wants _PG_init declared. */
#if PG_VERSION_NUM >= 180000
#define RUNSORT_MODULE_MAGIC \
	PG_MODULE_MAGIC_EXT(.name = "pg_runsort", .version = RUNSORT_VERSION)
#else
#define RUNSORT_MODULE_MAGIC PG_MODULE_MAGIC
#endif
#if PG_VERSION_NUM < 160000
extern void _PG_init(void);
#endif

/* Before 18, EXPLAIN has no hook for a node, so ours is never called. */
#include "commands/explain.h"
#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#else
typedef void (*explain_per_node_hook_type)(PlanState *state, List *ancestors,
										   const char *relationship,
										   const char *plan_name,
										   ExplainState *es);
#endif

static inline explain_per_node_hook_type
runsort_swap_explain_per_node_hook(explain_per_node_hook_type hook)
{
	explain_per_node_hook_type previous = NULL;

#if PG_VERSION_NUM >= 180000
	previous = explain_per_node_hook;
	explain_per_node_hook = hook;
#endif
	return previous;
}

#endif /* RUNSORT_COMPAT_H */
