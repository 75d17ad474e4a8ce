/*
 * coverage.c
 *	  Whether the engine takes a sort, and with what kind of key.
 */
#include "postgres.h"

#include "coverage.h"
#include "settings.h"

static const char *const reasons[] = {
	[RUNSORT_NO_OBSTACLE] = NULL,
	[RUNSORT_TAKEN_BY_OTHERS] = "another extension has taken it over",
	[RUNSORT_MARKED_THROUGH_RESULT] =
		"a merge join reads it through a Result node",
	[RUNSORT_MARKED_BY_CUSTOM_SCAN] = "a custom scan needs random access to it",
	[RUNSORT_LATER_GROUPING_ORDER] =
		"its grouping sets need the input in a second order",
	[RUNSORT_PARTIAL_AGGREGATE] = "it is partial or hashed",
	[RUNSORT_UNKNOWN_ORDERED_SET] =
		"it is an ordered-set aggregate other than a percentile or mode",
	[RUNSORT_ORDER_NOT_PROVED] = "its entries failed the check of their order",
};

RunsortAnswer
runsort_coverage_ask(RunsortPurpose purpose, RunsortObstacle obstacle,
					 const RunsortKeyDef *keys, int nkeys)
{
	RunsortAnswer answer = {.taken = true, .key_kind = RUNSORT_KEY_INTEGER};

	Assert(obstacle < lengthof(reasons));
	if (!runsort_enabled ||
		(purpose == RUNSORT_FOR_INDEX && !runsort_index_builds))
		return (RunsortAnswer) {.taken = false};
	if (obstacle != RUNSORT_NO_OBSTACLE)
		return (RunsortAnswer) {.taken = false, .reason = reasons[obstacle]};

	for (int i = 0; i < nkeys; i++)
	{
		RunsortKeyKind kind = runsort_key_kind(&keys[i]);

		answer.key_kind = Min(answer.key_kind, kind);
	}
	return answer;
}

bool
runsort_coverage_admit(RunsortPurpose purpose, RunsortObstacle obstacle,
					   RunsortHistoryLine *line)
{
	RunsortAnswer answer = runsort_coverage_ask(purpose, obstacle, NULL, 0);

	if (answer.reason != NULL)
		runsort_history_left_to_core(line, answer.reason);
	return answer.taken;
}
