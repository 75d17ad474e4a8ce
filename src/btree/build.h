/*
 * build.h
 *	  A btree build from start to finish.
 */
#ifndef RUNSORT_BTREE_BUILD_H
#define RUNSORT_BTREE_BUILD_H

#include "access/genam.h"
#include "nodes/execnodes.h"

/* Does what btbuild() does, and shows it to "role" in the history. */
extern IndexBuildResult *runsort_btree_build(Relation heap, Relation index,
											 IndexInfo *info, Oid role);

#endif /* RUNSORT_BTREE_BUILD_H */
