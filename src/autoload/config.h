/*
 * config.h
 *	  Reading and writing the lists that decide what a login loads.
 */
#ifndef RUNSORT_AUTOLOAD_CONFIG_H
#define RUNSORT_AUTOLOAD_CONFIG_H

#include "nodes/parsenodes.h"

#define RUNSORT_ENGINE "pg_runsort"
#define RUNSORT_LOADER "pg_runsort_autoload"

#define RUNSORT_DATABASES RUNSORT_LOADER ".databases"
#define RUNSORT_LIBRARIES "session_preload_libraries"

/* A value from ALTER DATABASE or ALTER ROLE.  InvalidOid stands for all. */
typedef struct RunsortOverride
{
	Oid database;
	Oid role;
	char *value;
} RunsortOverride;

/* Values, as the next login will find them.  NULL if there is none. */
extern const char *runsort_config_base(const char *name);
extern const char *runsort_config_cluster(const char *name);
extern const char *runsort_config_own(const char *name, Oid database);
extern const char *runsort_config_inherited(const char *name);
extern List *runsort_config_overrides(const char *name);
extern bool runsort_config_on_command_line(const char *name);
extern void runsort_config_check_files(void);

/* Names for load_file() that no search path affects. */
extern char *runsort_config_library_name(const char *library);

/* Lists of String nodes. */
extern List *runsort_config_split(const char *name, const char *value,
								  int elevel);
extern bool runsort_config_has_library(List *libraries, const char *library);
extern List *runsort_config_without(List *libraries, const char *library);
extern VariableSetStmt *runsort_config_set(const char *name, List *items);
extern VariableSetStmt *runsort_config_reset(const char *name);

#endif /* RUNSORT_AUTOLOAD_CONFIG_H */
