/*
 * autoload.c
 *	  pg_runsort_autoload(), which edits the configuration for login.c.
 *
 * It writes through ALTER SYSTEM's code, which nothing can undo.  So a call
 * only checks that the change can be made, and leaves it for the commit.
 * Nothing here writes to a catalog, so it all works on a standby.
 */
#include "postgres.h"

#include <signal.h>

#include "access/xact.h"
#include "commands/dbcommands.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "storage/lock.h"
#include "storage/predicate.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "autoload/autoload.h"
#include "autoload/config.h"

/* Our key among the advisory locks of no database, which SQL cannot take. */
#define LOCK_KEY 0x72756e73 /* "runs" */

typedef struct Request
{
	bool enable;
	Oid user;
	SubTransactionId subtransaction;
	struct Request *earlier;
} Request;

/* The calls that wait for the commit, in TopTransactionContext. */
static Request *latest_request = NULL;

PG_FUNCTION_INFO_V1(pg_runsort_autoload);

static String *
this_database(void)
{
	return makeString(get_database_name(MyDatabaseId));
}

static List *
cluster_list(const char *name, int elevel)
{
	return runsort_config_split(name, runsort_config_cluster(name), elevel);
}

static List *
base_list(const char *name)
{
	return runsort_config_split(name, runsort_config_base(name), DEBUG1);
}

/* Appends the clause, if any is needed, that gives the cluster this list. */
static List *
plan_list(List *changes, const char *name, List *wanted)
{
	const char *allowed = GetConfigOption("allow_alter_system", true, false);

	if (equal(wanted, cluster_list(name, ERROR)))
		return changes;

	if (runsort_config_on_command_line(name))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot change parameter \"%s\"", name),
				errdetail("It is set on the server's command line."));
	if (allowed && strcmp(allowed, "off") == 0)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot change parameter \"%s\"", name),
				errdetail("\"allow_alter_system\" is off."),
				errhint("Set \"%s\" and \"%s\" where this server's "
						"configuration is managed.",
						RUNSORT_LIBRARIES, RUNSORT_DATABASES));

	/* A reset uncovers postgresql.conf's list, which may not even load. */
	if (equal(wanted, base_list(name)))
		return lappend(changes, runsort_config_reset(name));
	return lappend(changes, runsort_config_set(name, wanted));
}

/* Returns the list with the loader in it, under a name that any login finds. */
static List *
with_loader(List *libraries)
{
	String *loader = makeString(runsort_config_library_name(RUNSORT_LOADER));

	/* This raises an error if the file has gone since we were loaded. */
	load_file(strVal(loader), false);

	if (list_member(libraries, loader))
		return libraries;
	return lappend(runsort_config_without(libraries, RUNSORT_LOADER), loader);
}

/* Returns the clauses for ALTER SYSTEM, as the files now stand. */
static List *
plan_changes(bool enable)
{
	List *databases;
	List *libraries;
	bool listed_by_hand;
	ListCell *cell;

	runsort_config_check_files();
	databases = cluster_list(RUNSORT_DATABASES, ERROR);
	libraries = cluster_list(RUNSORT_LIBRARIES, ERROR);

	/* An entry in postgresql.conf is not ours to change. */
	listed_by_hand = runsort_config_has_library(libraries, RUNSORT_LOADER) &&
					 equal(libraries, base_list(RUNSORT_LIBRARIES));

	if (enable)
	{
		databases = list_append_unique(databases, this_database());
		if (!listed_by_hand)
			libraries = with_loader(libraries);
	}
	else
	{
		/* Dropped databases cannot make this call, so make it for them. */
		foreach(cell, databases)
		{
			Oid database = get_database_oid(strVal(lfirst(cell)), true);

			if (database == MyDatabaseId || !OidIsValid(database))
				databases = foreach_delete_current(databases, cell);
		}

		if (databases == NIL && !listed_by_hand)
			libraries = runsort_config_without(libraries, RUNSORT_LOADER);
	}

	/* Databases first: ALTER SYSTEM refuses a name that has a newline. */
	return plan_list(plan_list(NIL, RUNSORT_DATABASES, databases),
					 RUNSORT_LIBRARIES, libraries);
}

static void
carry_out(const Request *request)
{
	LOCKTAG lock;
	Oid user;
	int security;
	List *changes;
	ListCell *cell;

	/* The role may have changed since the call.  An abort restores it too. */
	GetUserIdAndSecContext(&user, &security);
	SetUserIdAndSecContext(request->user,
						   security | SECURITY_LOCAL_USERID_CHANGE);

	/*
	 * Core's lock covers its write but not our read.  Of the kinds that span
	 * databases, only an advisory lock can be exclusive on a standby.
	 */
	SET_LOCKTAG_ADVISORY(lock, InvalidOid, LOCK_KEY, 0, 0);
	(void) LockAcquire(&lock, ExclusiveLock, false, false);

	changes = plan_changes(request->enable);

	/*
	 * Core makes this check only after its pre-commit callbacks, too late for
	 * us.  Passing it marks us as prepared, so from here on any conflict fails
	 * the other transaction, and we will pass again.
	 */
	PreCommit_CheckForSerializationFailure();

	foreach(cell, changes)
	{
		AlterSystemStmt *statement = makeNode(AlterSystemStmt);

		statement->setstmt = lfirst(cell);
		AlterSystemSetConfigFile(statement);
	}
	SetUserIdAndSecContext(user, security);

	if (IsUnderPostmaster && kill(PostmasterPid, SIGHUP) != 0)
		ereport(WARNING, errmsg("could not reload the configuration: %m"));
}

static void
at_transaction_end(XactEvent event, void *arg)
{
	const Request *request = latest_request;

	if (!request)
		return;
	latest_request = NULL;

	if (event == XACT_EVENT_PRE_COMMIT)
		carry_out(request);
	else if (event == XACT_EVENT_PRE_PREPARE)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot PREPARE a transaction that has changed how "
					   "pg_runsort is loaded"));
}

static void
at_subtransaction_end(SubXactEvent event, SubTransactionId subtransaction,
					  SubTransactionId parent, void *arg)
{
	/* Any subtransaction with a higher ID was within this one. */
	while (event == SUBXACT_EVENT_ABORT_SUB && latest_request &&
		   latest_request->subtransaction >= subtransaction)
		latest_request = latest_request->earlier;
}

static void
defer_to_commit(bool enable)
{
	static bool registered = false;
	Request *request =
		MemoryContextAlloc(TopTransactionContext, sizeof(Request));

	if (!registered)
	{
		RegisterXactCallback(at_transaction_end, NULL);
		RegisterSubXactCallback(at_subtransaction_end, NULL);
		registered = true;
	}

	request->enable = enable;
	request->user = GetUserId();
	request->subtransaction = GetCurrentSubTransactionId();
	request->earlier = latest_request;
	latest_request = request;
}

/*
 * Does a login get the engine, given its session_preload_libraries and whether
 * its database is in our list?
 */
static bool
loads_engine(const char *value, bool listed)
{
	List *libraries = runsort_config_split(RUNSORT_LIBRARIES, value, DEBUG1);
	List *shared = runsort_config_split(
		"shared_preload_libraries", shared_preload_libraries_string, DEBUG1);

	return runsort_config_has_library(shared, RUNSORT_ENGINE) ||
		   runsort_config_has_library(libraries, RUNSORT_ENGINE) ||
		   (listed && runsort_config_has_library(libraries, RUNSORT_LOADER));
}

/* The session_preload_libraries here of a role that has none of its own. */
static const char *
database_libraries(void)
{
	const char *own = runsort_config_own(RUNSORT_LIBRARIES, MyDatabaseId);

	return own ? own : runsort_config_inherited(RUNSORT_LIBRARIES);
}

bool
runsort_autoload_in_effect(void)
{
	return loads_engine(
		database_libraries(),
		list_member(cluster_list(RUNSORT_DATABASES, DEBUG1), this_database()));
}

/* Names each list that will hide the cluster's from a login here. */
static void
warn_of_hiding_lists(void)
{
	List *overrides = runsort_config_overrides(RUNSORT_LIBRARIES);
	bool has_own = runsort_config_own(RUNSORT_LIBRARIES, MyDatabaseId) != NULL;
	ListCell *cell;

	foreach(cell, overrides)
	{
		RunsortOverride *override = lfirst(cell);
		bool for_all = !OidIsValid(override->database);

		if ((!for_all && override->database != MyDatabaseId) ||
			(for_all && !OidIsValid(override->role) && has_own) ||
			loads_engine(override->value, true))
			continue;

		ereport(WARNING, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				OidIsValid(override->role) ?
					errmsg("new connections of role \"%s\" will not use "
						   "pg_runsort",
						   GetUserNameFromId(override->role, false)) :
					errmsg("new connections will not use pg_runsort"),
				errdetail("A value of \"%s\" from %s hides the cluster's.",
						  RUNSORT_LIBRARIES,
						  for_all || OidIsValid(override->role) ?
							  "ALTER ROLE" :
							  "ALTER DATABASE"),
				errhint("Reset that value, or add %s to it.",
						quote_literal_cstr(
							runsort_config_library_name(RUNSORT_LOADER))));
	}
}

Datum
pg_runsort_autoload(PG_FUNCTION_ARGS)
{
	bool enable = PG_GETARG_BOOL(0);

	if (!superuser())
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to change how pg_runsort is loaded"),
				errdetail("Only superusers may do this."));

	/* Raise any error at the call, rather than at the commit. */
	(void) plan_changes(enable);

	if (enable)
		warn_of_hiding_lists();
	else if (loads_engine(database_libraries(), false))
		ereport(WARNING, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("new connections will still use pg_runsort"),
				errhint("Take it out of \"shared_preload_libraries\" or "
						"\"session_preload_libraries\"."));

	defer_to_commit(enable);
	PG_RETURN_TEXT_P(cstring_to_text(enable ? RUNSORT_LIBRARIES : "off"));
}
