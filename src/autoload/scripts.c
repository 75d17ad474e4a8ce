/*
 * scripts.c
 *	  Steps of the install and update scripts, which declare these functions
 *	  only for as long as they need them.
 */
#include "postgres.h"

#include "catalog/pg_database.h"
#include "catalog/pg_db_role_setting.h"
#include "executor/spi.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/snapmgr.h"

#include "autoload/autoload.h"
#include "autoload/config.h"
#include "compat.h"

PG_FUNCTION_INFO_V1(pg_runsort_name_next_step);
PG_FUNCTION_INFO_V1(pg_runsort_clear_login_flag);
PG_FUNCTION_INFO_V1(pg_runsort_clear_database_preload);

/* A warning, because an extension's script can send nothing milder. */
Datum
pg_runsort_name_next_step(PG_FUNCTION_ARGS)
{
	if (!runsort_autoload_in_effect())
		ereport(WARNING, errmsg("new connections will not use pg_runsort yet"),
				errhint("Run \"SELECT pg_runsort_autoload(true)\" here and on "
						"any standby, or add pg_runsort to "
						"\"shared_preload_libraries\"."));
	PG_RETURN_VOID();
}

/*
 * Clears pg_database.dathasloginevt, unless a login trigger still needs it.
 *
 * Core leaves that to the next login.  Up to 17.10 and 18.4 a standby's logins
 * attempt it too, and fail, so the flag must go in the same transaction as the
 * last trigger.  The caller supplies a safe search_path.
 */
Datum
pg_runsort_clear_login_flag(PG_FUNCTION_ARGS)
{
	SPIPlanPtr plan;

	if (!RUNSORT_HAS_LOGIN_TRIGGERS)
		PG_RETURN_VOID();

	/*
	 * Whoever creates or enables a login trigger holds this lock until commit:
	 * see SetDatabaseHasLoginEventTriggers().  So either a snapshot taken after
	 * it shows us their trigger, or they will set the flag after us.
	 */
	LockSharedObject(DatabaseRelationId, MyDatabaseId, 0, AccessExclusiveLock);

	SPI_connect();
	plan = SPI_prepare("UPDATE pg_database SET dathasloginevt = false "
					   "WHERE datname = current_database() AND dathasloginevt "
					   "AND NOT EXISTS (SELECT FROM pg_event_trigger "
					   "WHERE evtevent = 'login' AND evtenabled <> 'D')",
					   0, NULL);
	if (!plan ||
		SPI_execute_snapshot(plan, NULL, NULL, GetLatestSnapshot(),
							 InvalidSnapshot, false, true, 0) != SPI_OK_UPDATE)
		elog(ERROR, "could not clear the database's login flag");
	SPI_finish();

	PG_RETURN_VOID();
}

static List *
other_libraries(List *libraries)
{
	return runsort_config_without(
		runsort_config_without(libraries, RUNSORT_ENGINE), RUNSORT_LOADER);
}

/*
 * Takes pg_runsort out of the database's session_preload_libraries.
 *
 * Version 0.1.0 began that list as a copy of the inherited one.  If it still
 * is one, but for our libraries, it goes: it would hide the cluster's.
 */
Datum
pg_runsort_clear_database_preload(PG_FUNCTION_ARGS)
{
	const char *name = RUNSORT_LIBRARIES;
	List *own = runsort_config_split(
		name, runsort_config_own(name, MyDatabaseId), DEBUG1);
	List *inherited =
		runsort_config_split(name, runsort_config_inherited(name), DEBUG1);
	List *rest = runsort_config_without(own, RUNSORT_ENGINE);

	if (!equal(rest, own))
		AlterSetting(MyDatabaseId, InvalidOid,
					 rest == NIL || equal(rest, other_libraries(inherited)) ?
						 runsort_config_reset(name) :
						 runsort_config_set(name, rest));
	PG_RETURN_VOID();
}
