/*
 * jsonb.c
 *	  Walking jsonb.
 *
 * Values go by their kind, and containers then by their size.  An object's
 * pairs follow as they are stored, shorter keys first, although the keys are
 * compared like any string, under the database's collation.
 *
 * Most documents of a sort have the same keys in the same places.  So the first
 * key that is seen in a place is expected there, and takes only two bits.  Any
 * other is spelt out, after two that say on which side of it that key sorts.
 *
 * We read the stored form, since core's iterator allocates for each container.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "utils/fmgroids.h"
#include "utils/jsonb.h"
#include "utils/varlena.h"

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

typedef enum KeyTag
{
	KEY_LOWER,
	KEY_EXPECTED,
	KEY_HIGHER
} KeyTag;

#define KEY_TAG_BITS 2

/* Places are hashed.  If two collide, one of them has its keys spelt out. */
#define PLACES 128
#define MAX_EXPECTED_BYTES 30

typedef struct ExpectedKey
{
	bool is_set;
	uint8 length;
	char bytes[MAX_EXPECTED_BYTES];
} ExpectedKey;

/* What the values of one part have in common. */
typedef struct Documents
{
	RunsortPart *key; /* apart from strings, whose variants would end keys */
	RunsortPart *string;
	RunsortPart *number;
	ExpectedKey expected[PLACES];
} Documents;

/* Goes through the children of a container. */
typedef struct Cursor
{
	const JEntry *entry;
	const char *data;
	uint32 offset;
} Cursor;

static void put_container(RunsortWalk *walk, Documents *documents,
						  const JsonbContainer *container, uint32 place);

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
put_key(RunsortWalk *walk, Documents *documents, Cursor *cursor, uint32 place)
{
	ExpectedKey *expected = &documents->expected[place % PLACES];
	const char *data = cursor->data + cursor->offset;
	uint32 length = advance(cursor);
	int order;

	if (unlikely(!expected->is_set))
	{
		expected->is_set = true;
		expected->length = length <= MAX_EXPECTED_BYTES ? length : 0;
		memcpy(expected->bytes, data, expected->length);
	}
	if (likely(length == expected->length &&
			   memcmp(data, expected->bytes, length) == 0))
	{
		runsort_walk_put_bits(walk, KEY_EXPECTED, KEY_TAG_BITS);
		return;
	}

	order = varstr_cmp(data, (int) length, expected->bytes, expected->length,
					   DEFAULT_COLLATION_OID);
	runsort_walk_put_bits(walk, order < 0 ? KEY_LOWER : KEY_HIGHER,
						  KEY_TAG_BITS);
	runsort_walk_put_string(walk, documents->key, data, length);
}

static inline void
put_child(RunsortWalk *walk, Documents *documents, Cursor *cursor, uint32 place)
{
	JEntry entry = *cursor->entry;
	const char *data = cursor->data + cursor->offset;
	const char *aligned = cursor->data + INTALIGN(cursor->offset);
	uint32 length = advance(cursor);

	if (JBE_ISSTRING(entry))
	{
		runsort_walk_put_bits(walk, KIND_STRING, KIND_BITS);
		runsort_walk_put_string(walk, documents->string, data, length);
	}
	else if (JBE_ISNUMERIC(entry))
	{
		runsort_walk_put_bits(walk, KIND_NUMBER, KIND_BITS);
		runsort_walk_put_leaf(walk, documents->number,
							  PointerGetDatum(aligned));
	}
	else if (JBE_ISCONTAINER(entry))
		put_container(walk, documents, (const JsonbContainer *) aligned, place);
	else if (JBE_ISNULL(entry))
		runsort_walk_put_bits(walk, KIND_NULL, KIND_BITS);
	else
		runsort_walk_put_bits(
			walk, JBE_ISBOOL_TRUE(entry) ? KIND_TRUE : KIND_FALSE, KIND_BITS);
}

/* A place follows from the key before it, so values that tie agree on it. */
static void
put_container(RunsortWalk *walk, Documents *documents,
			  const JsonbContainer *container, uint32 place)
{
	uint32 count = JsonContainerSize(container);
	bool is_object = JsonContainerIsObject(container);
	uint32 nkeys = is_object ? count : 0;
	const char *data = (const char *) &container->children[nkeys + count];
	Cursor keys = {container->children, data};
	Cursor values = {container->children + nkeys, data};

	runsort_walk_put_bits(walk, is_object ? KIND_OBJECT : KIND_ARRAY,
						  KIND_BITS);
	runsort_walk_put_integer(walk, count);

	/*
	 * A lone scalar is stored as an array of one, and sorts between the empty
	 * array and the real ones.
	 */
	if (count == 1 && !is_object)
		runsort_walk_put_bits(walk, !JsonContainerIsScalar(container), 1);

	if (!runsort_walk_enter(walk))
		return;
	place = murmurhash32(place * PLACES + count);
	if (is_object)
		values.offset = getJsonbOffset(container, (int) nkeys);
	for (uint32 i = 0; i < count && runsort_walk_goes_on(walk); i++)
	{
		if (is_object)
			put_key(walk, documents, &keys, ++place);
		put_child(walk, documents, &values, place);
	}
	runsort_walk_leave(walk);
}

static Documents *
describe_documents(RunsortParts *parts)
{
	Documents *documents =
		MemoryContextAllocZero(parts->context, sizeof(Documents));

	documents->key =
		runsort_part_create(parts, TEXTOID, F_BTTEXTCMP, DEFAULT_COLLATION_OID);
	documents->string =
		runsort_part_create(parts, TEXTOID, F_BTTEXTCMP, DEFAULT_COLLATION_OID);
	documents->number =
		runsort_part_create(parts, NUMERICOID, F_NUMERIC_CMP, InvalidOid);
	return documents;
}

void
runsort_walk_jsonb(RunsortWalk *walk, RunsortPart *part, Datum value)
{
	Jsonb *jsonb = runsort_walk_detoast(walk, value);

	if (unlikely(part->state == NULL))
		part->state = describe_documents(walk->parts);
	put_container(walk, part->state, &jsonb->root, 0);
}
