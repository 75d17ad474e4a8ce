/*
 * settings.c
 *	  The pg_runsort.* parameters.
 */
#include "postgres.h"

#include <limits.h>

#include "utils/guc.h"

#include "engine/batch/kernel.h"
#include "settings.h"

bool runsort_enabled = true;
bool runsort_index_builds = true;
bool runsort_require = false;
int runsort_log_min_duration = -1;

static int run_size_kb = 0;
static int merge_buffer_kb = 0;
static bool trace = false;
static int debug_kernel = RUNSORT_KERNEL_AUTO;

static const struct config_enum_entry kernel_limits[] = {
	{"auto", RUNSORT_KERNEL_AUTO},
	{"avx2", RUNSORT_KERNEL_AVX2},
	{"portable", RUNSORT_KERNEL_PORTABLE},
	{NULL},
};

static void
assign_debug_kernel(int limit, void *extra)
{
	runsort_kernel_set_limit(limit);
}

void
runsort_settings_init(void)
{
	DefineCustomBoolVariable(
		"pg_runsort.enabled", "Uses pg_runsort for sorts and btree builds.",
		NULL, &runsort_enabled, true, PGC_USERSET, 0, NULL, NULL, NULL);

	DefineCustomBoolVariable(
		"pg_runsort.index_builds", "Uses pg_runsort for btree builds.",
		"Has no effect while \"pg_runsort.enabled\" is off.",
		&runsort_index_builds, true, PGC_USERSET, 0, NULL, NULL, NULL);

	DefineCustomIntVariable(
		"pg_runsort.run_size", "Sets the most data that is sorted as one run.",
		"0 lets the cost model choose.", &run_size_kb, 0, 0, MAX_KILOBYTES,
		PGC_USERSET, GUC_UNIT_KB, NULL, NULL, NULL);

	DefineCustomIntVariable("pg_runsort.merge_buffer",
							"Sets the memory reserved for each run in a merge.",
							"0 lets the cost model choose.", &merge_buffer_kb,
							0, 0, MAX_KILOBYTES, PGC_USERSET, GUC_UNIT_KB, NULL,
							NULL, NULL);

	DefineCustomBoolVariable(
		"pg_runsort.trace", "Logs each phase of a sort with its time.", NULL,
		&trace, false, PGC_USERSET, GUC_NOT_IN_SAMPLE, NULL, NULL, NULL);

	DefineCustomIntVariable(
		"pg_runsort.log_min_duration",
		"Sets the minimum duration above which a sort is logged.",
		"-1 logs no sorts, and 0 logs them all.", &runsort_log_min_duration, -1,
		-1, INT_MAX, PGC_SUSET, GUC_UNIT_MS, NULL, NULL, NULL);

	DefineCustomBoolVariable(
		"pg_runsort.require",
		"Raises an error where a sort or btree build is left to PostgreSQL.",
		"Meant for tests and benchmarks.", &runsort_require, false, PGC_USERSET,
		GUC_NOT_IN_SAMPLE, NULL, NULL, NULL);

	DefineCustomEnumVariable("pg_runsort.debug_kernel",
							 "Sets the best sort kernel that may be used.",
							 "Meant for tests and benchmarks.", &debug_kernel,
							 RUNSORT_KERNEL_AUTO, kernel_limits, PGC_USERSET,
							 GUC_NOT_IN_SAMPLE, NULL, assign_debug_kernel,
							 NULL);
}

RunsortOptions
runsort_settings_options(int memory_kb)
{
	return (RunsortOptions) {
		.memory_kb = memory_kb,
		.run_size_kb = run_size_kb,
		.merge_buffer_kb = merge_buffer_kb,
		.bound = RUNSORT_NO_BOUND,
		.trace = trace,
	};
}
