/*
 * index_build.h
 *	  Taking over the server's index builds.
 */
#ifndef RUNSORT_HOOKS_INDEX_BUILD_H
#define RUNSORT_HOOKS_INDEX_BUILD_H

#include "access/amapi.h"
#include "nodes/execnodes.h"

/* An index type that we can build. */
typedef struct RunsortIndexMethod
{
	Oid access_method;
	ambuild_function core_build; /* any other is some extension's, and stays */

	/* Does what core_build does.  "role" issued the command. */
	IndexBuildResult *(*build)(Relation heap, Relation index, IndexInfo *info,
							   Oid role);
} RunsortIndexMethod;

/* The array must last. */
extern void runsort_index_build_init(const RunsortIndexMethod *methods,
									 int count);

#endif /* RUNSORT_HOOKS_INDEX_BUILD_H */
