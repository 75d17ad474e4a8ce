/*
 * jsonb.c
 *	  Walking jsonb.
 *
 * Values go by their kind, and containers then by their size.  An object's
 * pairs follow as they are stored, shorter keys first, although the keys are
 * compared like any string, under the database's collation.
 *
 * We read the stored form, since core's iterator allocates for each container.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "utils/fmgroids.h"
#include "utils/jsonb.h"

#include "key/walk.h"

/* From lowest to highest. */
typedef enum Kind
{
	KIND_NULL,
	KIND_STRING,
	KIND_NUMBER,
	KIND_FALSE,
	KIND_TRUE,
	KIND_ARRAY,
	KIND_OBJECT
} Kind;

#define KIND_BITS 3

/* Keys are a part of their own, so that no string's variants end them. */
typedef struct Scalars
{
	RunsortPart *key;
	RunsortPart *string;
	RunsortPart *number;
} Scalars;

/* Goes through the children of a container. */
typedef struct Cursor
{
	const JEntry *entry;
	const char *data;
	uint32 offset;
} Cursor;

static void put_container(RunsortWalk *walk, const Scalars *scalars,
						  const JsonbContainer *container, bool is_root);

/* Step over a child, and return its length. */
static inline uint32
advance(Cursor *cursor)
{
	uint32 start = cursor->offset;

	JBE_ADVANCE_OFFSET(cursor->offset, *cursor->entry);
	cursor->entry++;
	return cursor->offset - start;
}

static inline void
put_string(RunsortWalk *walk, RunsortPart *part, Cursor *cursor)
{
	const char *data = cursor->data + cursor->offset;

	runsort_walk_put_string(walk, part, data, advance(cursor));
}

static inline void
put_child(RunsortWalk *walk, const Scalars *scalars, Cursor *cursor)
{
	JEntry entry = *cursor->entry;
	const char *aligned = cursor->data + INTALIGN(cursor->offset);

	if (JBE_ISSTRING(entry))
	{
		runsort_walk_put_bits(walk, KIND_STRING, KIND_BITS);
		put_string(walk, scalars->string, cursor);
		return;
	}

	if (JBE_ISNUMERIC(entry))
	{
		runsort_walk_put_bits(walk, KIND_NUMBER, KIND_BITS);
		runsort_walk_put_leaf(walk, scalars->number, PointerGetDatum(aligned));
	}
	else if (JBE_ISCONTAINER(entry))
		put_container(walk, scalars, (const JsonbContainer *) aligned, false);
	else if (JBE_ISNULL(entry))
		runsort_walk_put_bits(walk, KIND_NULL, KIND_BITS);
	else
		runsort_walk_put_bits(
			walk, JBE_ISBOOL_TRUE(entry) ? KIND_TRUE : KIND_FALSE, KIND_BITS);
	(void) advance(cursor);
}

static void
put_container(RunsortWalk *walk, const Scalars *scalars,
			  const JsonbContainer *container, bool is_root)
{
	uint32 count = JsonContainerSize(container);
	bool is_object = JsonContainerIsObject(container);
	uint32 nkeys = is_object ? count : 0;
	const char *data = (const char *) &container->children[nkeys + count];
	Cursor keys = {container->children, data};
	Cursor values = {container->children + nkeys, data};

	if (!runsort_walk_enter(walk))
		return;
	runsort_walk_put_bits(walk, is_object ? KIND_OBJECT : KIND_ARRAY,
						  KIND_BITS);
	runsort_walk_put_integer(walk, count);

	/*
	 * A lone scalar is stored as an array of one, and sorts between the empty
	 * array and the real ones.
	 */
	if (is_root && !is_object)
		runsort_walk_put_bits(walk, !JsonContainerIsScalar(container), 1);

	if (is_object)
		values.offset = getJsonbOffset(container, (int) nkeys);
	for (uint32 i = 0; i < count && runsort_walk_goes_on(walk); i++)
	{
		if (is_object)
			put_string(walk, scalars->key, &keys);
		put_child(walk, scalars, &values);
	}
	runsort_walk_leave(walk);
}

static Scalars *
describe_scalars(RunsortParts *parts)
{
	Scalars *scalars = MemoryContextAlloc(parts->context, sizeof(Scalars));

	scalars->key =
		runsort_part_create(parts, TEXTOID, F_BTTEXTCMP, DEFAULT_COLLATION_OID);
	scalars->string =
		runsort_part_create(parts, TEXTOID, F_BTTEXTCMP, DEFAULT_COLLATION_OID);
	scalars->number =
		runsort_part_create(parts, NUMERICOID, F_NUMERIC_CMP, InvalidOid);
	return scalars;
}

void
runsort_walk_jsonb(RunsortWalk *walk, RunsortPart *part, Datum value)
{
	Jsonb *jsonb = runsort_walk_detoast(walk, value);

	if (unlikely(part->state == NULL))
		part->state = describe_scalars(walk->parts);
	put_container(walk, part->state, &jsonb->root, true);
}
