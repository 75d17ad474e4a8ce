/*
 * citext.c
 *	  Walking the strings of the citext extension.
 *
 * Its comparison functions put both strings in lower case, always by the rules
 * of the database's collation.  citext_cmp then compares them under the sort's
 * collation, and citext_pattern_cmp byte by byte.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "key/walk.h"

typedef struct Folding
{
	RunsortPart *lowered;
	bool ascii_is_plain; /* not so in Turkish, with its dotless i */
} Folding;

static Folding *
describe_folding(RunsortParts *parts, Oid compare, Oid collation)
{
	static const char upper[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
	Folding *folding = MemoryContextAlloc(parts->context, sizeof(Folding));
	char *lower = str_tolower(upper, strlen(upper), DEFAULT_COLLATION_OID);

	folding->lowered = runsort_part_create(parts, TEXTOID, compare, collation);
	folding->ascii_is_plain = strcmp(lower, "abcdefghijklmnopqrstuvwxyz") == 0;
	pfree(lower);
	return folding;
}

/* The string in lower case, or NULL unless it is ASCII. */
static inline struct varlena *
lower_ascii(RunsortWalk *walk, const uint8 *data, Size length)
{
	struct varlena *lowered = runsort_walk_new_varlena(walk, length);
	uint8 *out = (uint8 *) VARDATA(lowered);
	uint8 in_any = 0;

	for (Size i = 0; i < length; i++)
	{
		uint8 c = data[i];

		in_any |= c;
		out[i] = c + ((uint8) (c - 'A') <= 'Z' - 'A' ? 'a' - 'A' : 0);
	}
	return IS_HIGHBIT_SET(in_any) ? NULL : lowered;
}

/* Returns how many bytes were put: str_tolower could fail on invalid ones. */
static Size
put_lowered(RunsortWalk *walk, const Folding *folding, const uint8 *data,
			Size length)
{
	struct varlena *ascii =
		folding->ascii_is_plain ? lower_ascii(walk, data, length) : NULL;
	char *lowered;

	if (ascii != NULL)
	{
		runsort_walk_put_part(walk, folding->lowered, PointerGetDatum(ascii));
		return length;
	}

	length = pg_encoding_verifymbstr(GetDatabaseEncoding(), (const char *) data,
									 (int) length);
	lowered = str_tolower((const char *) data, length, DEFAULT_COLLATION_OID);
	runsort_walk_put_string(walk, folding->lowered, lowered, strlen(lowered));
	pfree(lowered);
	return length;
}

static void
walk_lowered(RunsortWalk *walk, RunsortPart *part, Datum value, Oid compare)
{
	RunsortBytes bytes = runsort_bytes_open_at(value, LAYOUT_VARLENA, 0,
											   MAX_WALKED_STRING_BYTES + 1);

	/* The comparison stops at a zero byte. */
	Size length = strnlen((const char *) bytes.data,
						  Min(bytes.length, MAX_WALKED_STRING_BYTES + 1));

	if (unlikely(part->state == NULL))
		part->state = describe_folding(walk->parts, compare, part->collation);
	if (put_lowered(walk, part->state, bytes.data,
					Min(length, MAX_WALKED_STRING_BYTES)) < length)
		runsort_walk_end(walk);
	runsort_bytes_close(bytes);
}

static void
walk_citext(RunsortWalk *walk, RunsortPart *part, Datum value)
{
	walk_lowered(walk, part, value, F_BTTEXTCMP);
}

static void
walk_citext_pattern(RunsortWalk *walk, RunsortPart *part, Datum value)
{
	walk_lowered(walk, part, value, F_BTTEXT_PATTERN_CMP);
}

/* Is this text column of a function "name", after any directory? */
static bool
names(HeapTuple function, AttrNumber column, const char *name)
{
	bool isnull;
	Datum value = SysCacheGetAttr(PROCOID, function, column, &isnull);
	char *path;
	const char *separator;
	bool same;

	if (isnull)
		return false;
	path = TextDatumGetCString(value);
	separator = last_dir_separator(path);
	same = strcmp(separator != NULL ? separator + 1 : path, name) == 0;
	pfree(path);
	return same;
}

/*
 * An extension's functions have no fixed OID, and anyone may take their SQL
 * names, so we go by the library and the symbol.  Should another library have
 * both, its varlenas are still safe to read, and the key is only a guess.
 */
RunsortWalker
runsort_citext_walker_for(Oid compare)
{
	RunsortWalker walker = NULL;
	HeapTuple function;
	Form_pg_proc form;

	if (compare < FirstUnpinnedObjectId)
		return NULL;
	function = SearchSysCache1(PROCOID, ObjectIdGetDatum(compare));
	if (!HeapTupleIsValid(function))
		return NULL;

	form = (Form_pg_proc) GETSTRUCT(function);
	if (form->prolang == ClanguageId && form->pronargs == 2 &&
		names(function, Anum_pg_proc_probin, "citext") &&
		get_typlen(form->proargtypes.values[0]) == -1)
	{
		if (names(function, Anum_pg_proc_prosrc, "citext_cmp"))
			walker = walk_citext;
		else if (names(function, Anum_pg_proc_prosrc, "citext_pattern_cmp"))
			walker = walk_citext_pattern;
	}
	ReleaseSysCache(function);
	return walker;
}
