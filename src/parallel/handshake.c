/*
 * handshake.c
 *	  Telling workers that the leader wants their rows in the engine's format.
 *
 * A worker may load a library that was installed after the leader's.  It could
 * misread shared state, or write other runs.  So the leader names its build in
 * a hidden setting, which core hands to the workers with all the others.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "utils/guc.h"

#include "parallel/handshake.h"

#define SETTING "pg_runsort.leader_build"
#define TERMS_SETTING "pg_runsort.leader_terms"
#define HIDDEN \
	(GUC_NO_SHOW_ALL | GUC_NO_RESET_ALL | GUC_NOT_IN_SAMPLE | \
	 GUC_DISALLOW_IN_FILE)
#define NO_OFFER 0

/* The Makefile derives RUNSORT_BUILD_ID from the sources. */
#define THIS_BUILD ((int) (RUNSORT_BUILD_ID % PG_INT32_MAX) + 1)

static int leader_build = NO_OFFER;
static char *leader_terms = NULL;
static bool offering = false;

/* A user's value would have workers send what the leader does not expect. */
static bool
may_set(bool is_default)
{
	bool allowed = is_default || offering || InitializingParallelWorker;

	offering = false;
	if (!allowed)
		GUC_check_errdetail("Only pg_runsort itself may set this parameter.");
	return allowed;
}

static bool
check_leader_build(int *value, void **extra, GucSource source)
{
	return may_set(*value == NO_OFFER);
}

static bool
check_leader_terms(char **value, void **extra, GucSource source)
{
	return may_set(**value == '\0');
}

void
runsort_handshake_init(void)
{
	DefineCustomIntVariable(
		SETTING, "Tells parallel workers which build of pg_runsort leads them.",
		NULL, &leader_build, NO_OFFER, 0, PG_INT32_MAX, PGC_SUSET, HIDDEN,
		check_leader_build, NULL, NULL);
	DefineCustomStringVariable(
		TERMS_SETTING, "Tells parallel workers which rows their leader needs.",
		NULL, &leader_terms, "", PGC_SUSET, HIDDEN, check_leader_terms, NULL,
		NULL);
}

/* Like a function's SET clause, this is undone by an error too. */
static void
set_for_workers(const char *name, const char *value)
{
	offering = true;
	(void) set_config_option(name, value, PGC_SUSET, PGC_S_SESSION,
							 GUC_ACTION_SAVE, true, 0, false);
	Assert(!offering);
}

int
runsort_handshake_begin_offer(const char *terms)
{
	int level = NewGUCNestLevel();
	char value[sizeof("2147483647")];

	snprintf(value, sizeof(value), "%d", THIS_BUILD);
	set_for_workers(SETTING, value);
	Assert(leader_build == THIS_BUILD);
	if (terms != NULL)
		set_for_workers(TERMS_SETTING, terms);
	return level;
}

void
runsort_handshake_end_offer(int level)
{
	AtEOXact_GUC(true, level);
}

bool
runsort_handshake_accept(void)
{
	return IsParallelWorker() && leader_build == THIS_BUILD;
}

const char *
runsort_handshake_terms(void)
{
	return leader_terms;
}
