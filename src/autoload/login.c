/*
 * login.c
 *	  The entry point of pg_runsort_autoload, the library that loads pg_runsort
 *	  in chosen databases.
 *
 * What loads a library at login must not live in the catalogs, which are dumped
 * and replayed on servers that may lack it.  The configuration files stay with
 * their server, but apply to all its databases.  So they name this library,
 * which is cheap to load, and it picks the databases that get the engine.
 *
 * Every login to the cluster comes through here, and an error would end it.
 */
#include "postgres.h"

#include "access/xact.h"
#include "commands/dbcommands.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "utils/guc.h"
#include "utils/resowner.h"

#include "autoload/config.h"
#include "compat.h"

RUNSORT_LOADER_MODULE_MAGIC;

static char *databases = NULL;

/* Loads the engine from beside us, or logs why this login goes without. */
static void
try_to_load_engine(void)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;

	BeginInternalSubTransaction(NULL);
	PG_TRY();
	{
		load_file(runsort_config_library_name(RUNSORT_ENGINE), false);
		ReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		ErrorData *error;

		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();

		ereport(
			LOG, errcode(error->sqlerrcode),
			errmsg("could not load pg_runsort at login: %s", error->message),
			error->detail ? errdetail_internal("%s", error->detail) : 0);
	}
	PG_END_TRY();

	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;
}

void
_PG_init(void)
{
	/* No check hook, or a bad list would send every client a warning. */
	DefineCustomStringVariable(
		RUNSORT_DATABASES,
		"Lists the databases whose new connections load pg_runsort.", NULL,
		&databases, "", PGC_SIGHUP, GUC_LIST_INPUT, NULL, NULL, NULL);
	MarkGUCPrefixReserved(RUNSORT_LOADER);

	if (process_shared_preload_libraries_in_progress)
		ereport(WARNING, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("pg_runsort_autoload has no effect in "
					   "\"shared_preload_libraries\""),
				errhint("List pg_runsort there instead."));

	/*
	 * Act only within InitPostgres(), and so in its transaction.  A parallel
	 * worker gets here later, and loads whatever its leader has.
	 */
	if (IsInitProcessingMode() && OidIsValid(MyDatabaseId) &&
		list_member(runsort_config_split(RUNSORT_DATABASES, databases, LOG),
					makeString(get_database_name(MyDatabaseId))))
		try_to_load_engine();
}
