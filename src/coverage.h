/*
 * coverage.h
 *	  Whether the engine takes a sort, and with what kind of key.
 *
 * Every caller asks here.  It names any obstacle that it has seen around the
 * sort, since what can be seen differs between a plan, a running query and a
 * build.  docs/coverage.md lists them for users.
 */
#ifndef RUNSORT_COVERAGE_H
#define RUNSORT_COVERAGE_H

#include "key/key.h"
#include "stats/history.h"

typedef enum RunsortPurpose
{
	RUNSORT_FOR_QUERY,
	RUNSORT_FOR_INDEX,
} RunsortPurpose;

/* What a caller has seen around a sort that may keep it from the engine. */
typedef enum RunsortObstacle
{
	RUNSORT_NO_OBSTACLE,
	RUNSORT_TAKEN_BY_OTHERS,
	RUNSORT_MARKED_THROUGH_RESULT,
	RUNSORT_MARKED_BY_CUSTOM_SCAN,
	RUNSORT_LATER_GROUPING_ORDER,
	RUNSORT_PARTIAL_AGGREGATE,
	RUNSORT_UNKNOWN_ORDERED_SET,
	RUNSORT_ORDER_NOT_PROVED,
} RunsortObstacle;

typedef struct RunsortAnswer
{
	bool taken;
	const char *reason;		 /* why not, unless that is by the settings */
	RunsortKeyKind key_kind; /* if taken: that of the slowest key given */
} RunsortAnswer;

/* This has no effects and needs no executor, so a planner may ask it too. */
extern RunsortAnswer runsort_coverage_ask(RunsortPurpose purpose,
										  RunsortObstacle obstacle,
										  const RunsortKeyDef *keys, int nkeys);

/* Ask about a sort that is due.  A refusal's reason goes into its line. */
extern bool runsort_coverage_admit(RunsortPurpose purpose,
								   RunsortObstacle obstacle,
								   RunsortHistoryLine *line);

/* Is there any sort that the engine would take? */
static inline bool
runsort_coverage_is_on(RunsortPurpose purpose)
{
	return runsort_coverage_ask(purpose, RUNSORT_NO_OBSTACLE, NULL, 0).taken;
}

#endif /* RUNSORT_COVERAGE_H */
