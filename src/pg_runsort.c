/*
 * pg_runsort.c
 *	  The library's entry point.
 *
 * Nothing here needs shared memory, so the library may be loaded at any time.
 */
#include "postgres.h"

#include "fmgr.h"

#include "btree/intercept.h"
#include "compat.h"
#include "executor/takeover.h"
#include "key/corrupt.h"
#include "settings.h"

RUNSORT_MODULE_MAGIC;

void
_PG_init(void)
{
	runsort_corrupt_init();
	runsort_settings_init();
	runsort_takeover_init();
	runsort_btree_init();
}
