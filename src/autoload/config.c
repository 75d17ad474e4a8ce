/*
 * config.c
 *	  Reading and writing the lists that decide what a login loads.
 *
 * This connection's own values will not do.  They may predate a change to the
 * files, and its role, its database or its client may have replaced them.  So
 * we go to the sources, which rank as follows, lowest first:
 *
 *		postgresql.conf			the "base" value
 *		postgresql.auto.conf	the "cluster" value
 *		the command line		takes the place of both
 *		ALTER ROLE ALL			the value that a database "inherits"
 *		ALTER DATABASE			its "own"
 *		ALTER ROLE
 *
 * Results are allocated in the current memory context.
 */
#include "postgres.h"

#include <dlfcn.h>

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_db_role_setting.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/rel.h"
#include "utils/varlena.h"

#include "autoload/config.h"
#include "compat.h"

static ConfigVariable *
parse_file(const char *file, int elevel)
{
	ConfigVariable *head = NULL;
	ConfigVariable *tail = NULL;

	(void) ParseConfigFile(file, false, NULL, 0, 0, elevel, &head, &tail);
	return head;
}

/* Skips what it cannot parse: a typo there must not fail CREATE EXTENSION. */
static const char *
value_in_file(const char *file, const char *name)
{
	const char *value = NULL;

	for (ConfigVariable *item = parse_file(file, DEBUG1); item;
		 item = item->next)
	{
		if (!item->ignore && pg_strcasecmp(item->name, name) == 0)
			value = item->value;
	}
	return value;
}

/* Raises an error if a reload would reject the files as a whole. */
void
runsort_config_check_files(void)
{
	const char *files[] = {ConfigFileName, PG_AUTOCONF_FILENAME};

	for (int i = 0; i < lengthof(files); i++)
	{
		for (ConfigVariable *item = parse_file(files[i], ERROR); item;
			 item = item->next)
		{
			if (!item->ignore && !strchr(item->name, GUC_QUALIFIER_SEPARATOR) &&
				!GetConfigOptionByName(item->name, NULL, true))
				ereport(ERROR, errcode(ERRCODE_CONFIG_FILE_ERROR),
						errmsg("cannot reload the configuration"),
						errdetail("Line %d of \"%s\" sets the unknown "
								  "parameter \"%s\".",
								  item->sourceline, item->filename,
								  item->name));
		}
	}
}

/* A backend can tell only if nothing of a higher rank applies to it. */
bool
runsort_config_on_command_line(const char *name)
{
	return runsort_find_option(name)->reset_source == PGC_S_ARGV;
}

const char *
runsort_config_base(const char *name)
{
	if (runsort_config_on_command_line(name))
		return pstrdup(GetConfigOptionResetString(name));
	return value_in_file(ConfigFileName, name);
}

const char *
runsort_config_cluster(const char *name)
{
	const char *value = NULL;

	if (!runsort_config_on_command_line(name))
		value = value_in_file(PG_AUTOCONF_FILENAME, name);
	return value ? value : runsort_config_base(name);
}

/* Returns a RunsortOverride for each value in pg_db_role_setting. */
List *
runsort_config_overrides(const char *name)
{
	Relation catalog = table_open(DbRoleSettingRelationId, AccessShareLock);
	SysScanDesc scan =
		systable_beginscan(catalog, InvalidOid, false, NULL, 0, NULL);
	List *overrides = NIL;
	HeapTuple tuple;

	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Form_pg_db_role_setting form =
			(Form_pg_db_role_setting) GETSTRUCT(tuple);
		Datum values[Natts_pg_db_role_setting];
		bool isnull[Natts_pg_db_role_setting];
		int column = Anum_pg_db_role_setting_setconfig - 1;
		Datum *items;
		int count;

		/* 15.20's heap_getattr() needs a symbol that 15.18's server lacks. */
		heap_deform_tuple(tuple, RelationGetDescr(catalog), values, isnull);
		if (isnull[column])
			continue;
		deconstruct_array(DatumGetArrayTypeP(values[column]), TEXTOID, -1,
						  false, TYPALIGN_INT, &items, NULL, &count);

		for (int i = 0; i < count; i++)
		{
			char *item = TextDatumGetCString(items[i]);
			size_t length = strlen(name);
			RunsortOverride *override;

			if (pg_strncasecmp(item, name, length) != 0 || item[length] != '=')
				continue;
			override = palloc(sizeof(RunsortOverride));
			override->database = form->setdatabase;
			override->role = form->setrole;
			override->value = item + length + 1;
			overrides = lappend(overrides, override);
		}
	}

	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return overrides;
}

const char *
runsort_config_own(const char *name, Oid database)
{
	List *overrides = runsort_config_overrides(name);
	ListCell *cell;

	foreach(cell, overrides)
	{
		RunsortOverride *override = lfirst(cell);

		if (override->database == database && !OidIsValid(override->role))
			return override->value;
	}
	return NULL;
}

const char *
runsort_config_inherited(const char *name)
{
	const char *value = runsort_config_own(name, InvalidOid);

	return value ? value : runsort_config_cluster(name);
}

/*
 * Names a library in the directory that this one was loaded from.
 *
 * A bare name would be sought in dynamic_library_path, which any database or
 * role may come to set for itself.  Prefer $libdir to the path that it stands
 * for, since it stays true in a copy of the configuration on another server.
 */
char *
runsort_config_library_name(const char *library)
{
	Dl_info self;
	char *directory;

	if (!dladdr(runsort_config_library_name, &self))
		elog(ERROR, "could not find the path of the %s library",
			 RUNSORT_LOADER);

	directory = pstrdup(self.dli_fname);
	get_parent_directory(directory);
	return psprintf("%s/%s",
					strcmp(directory, pkglib_path) == 0 ? "$libdir" : directory,
					library);
}

static bool
lists_databases(const char *name)
{
	return strcmp(name, RUNSORT_DATABASES) == 0;
}

/*
 * Splits a value of the named parameter.  One that is malformed is reported at
 * elevel and counts as empty, as it does for load_libraries().
 */
List *
runsort_config_split(const char *name, const char *value, int elevel)
{
	char *copy = pstrdup(value ? value : "");
	List *items;
	ListCell *cell;

	if (!(lists_databases(name) ? SplitGUCList(copy, ',', &items) :
								  SplitDirectoriesString(copy, ',', &items)))
	{
		ereport(elevel, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid list syntax in parameter \"%s\"", name));
		return NIL;
	}

	foreach(cell, items)
		lfirst(cell) = makeString(lfirst(cell));
	return items;
}

/* Leaves a library out, with whatever directory or suffix it is listed. */
List *
runsort_config_without(List *libraries, const char *library)
{
	const char *with_suffix = psprintf("%s%s", library, DLSUFFIX);
	List *others = NIL;
	ListCell *cell;

	foreach(cell, libraries)
	{
		const char *path = strVal(lfirst(cell));
		const char *separator = last_dir_separator(path);
		const char *file = separator ? separator + 1 : path;

		if (strcmp(file, library) != 0 && strcmp(file, with_suffix) != 0)
			others = lappend(others, lfirst(cell));
	}
	return others;
}

bool
runsort_config_has_library(List *libraries, const char *library)
{
	return !equal(libraries, runsort_config_without(libraries, library));
}

static A_Const *
make_argument(const char *string)
{
	A_Const *argument = makeNode(A_Const);

	argument->val.sval = *makeString(pstrdup(string));
	argument->location = -1;
	return argument;
}

/*
 * SQL cannot spell an empty list of libraries: '' is quoted into a list of one
 * library with no name, which fails every login.  But the text of a number is
 * taken as it is.  See flatten_set_variable_args().
 */
static A_Const *
make_empty_argument(void)
{
	A_Const *argument = makeNode(A_Const);

	argument->val.fval = *makeFloat(pstrdup(""));
	argument->location = -1;
	return argument;
}

/*
 * Makes the SET clause of an ALTER command.  Core quotes the items of its own
 * lists but not an extension's.
 */
VariableSetStmt *
runsort_config_set(const char *name, List *items)
{
	VariableSetStmt *set = makeNode(VariableSetStmt);
	ListCell *cell;

	set->kind = VAR_SET_VALUE;
	set->name = pstrdup(name);
	foreach(cell, items)
	{
		const char *item = strVal(lfirst(cell));

		if (lists_databases(name))
			item = quote_identifier(item);
		set->args = lappend(set->args, make_argument(item));
	}
	if (items == NIL)
		set->args = list_make1(make_empty_argument());
	return set;
}

VariableSetStmt *
runsort_config_reset(const char *name)
{
	VariableSetStmt *reset = makeNode(VariableSetStmt);

	reset->kind = VAR_RESET;
	reset->name = pstrdup(name);
	return reset;
}
