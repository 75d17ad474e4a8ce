/*
 * settings.h
 *	  The pg_runsort.* parameters.
 */
#ifndef RUNSORT_SETTINGS_H
#define RUNSORT_SETTINGS_H

#include "engine/options.h"

extern bool runsort_enabled;
extern bool runsort_index_builds;
extern bool runsort_require;
extern int runsort_log_min_duration;

extern void runsort_settings_init(void);

/* Options for an unbounded, forward-only sort under the current settings. */
extern RunsortOptions runsort_settings_options(int memory_kb);

#endif /* RUNSORT_SETTINGS_H */
