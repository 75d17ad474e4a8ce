/*
 * record.c
 *	  Walking records, by their fields' values or by their stored images.
 *
 * Each record names its own row type, and the records of one sort may name
 * several.  Their fields need to be alike only as far as the records tie.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/fmgroids.h"
#include "utils/typcache.h"

#include "key/walk.h"

/* Bounds the memory for parts.  Records that tie so far are compared. */
#define MAX_FIELDS 64

typedef struct Field
{
	RunsortStorage storage;
	bool dropped;
	Oid type;
	Oid collation;
	RunsortPart *part; /* NULL until a value needs it */
} Field;

/* The row type of the latest record. */
typedef struct RowType
{
	Oid type;
	int32 typmod;
	TypeCacheEntry *named; /* NULL for an anonymous one, which cannot change */
	uint64 version;		   /* of the named type's descriptor */
	bool is_whole;		   /* are these all of its fields? */
	int nfields;
	Field fields[MAX_FIELDS];
} RowType;

typedef void (*FieldWalker)(RunsortWalk *walk, Field *field, Datum value);

static void
describe_field(Field *field, Form_pg_attribute attribute)
{
	RunsortPart *part = field->part;

	field->storage = runsort_storage(attribute->attlen, attribute->attbyval,
									 attribute->attalign);
	field->dropped = attribute->attisdropped;
	field->type = attribute->atttypid;
	field->collation = attribute->attcollation;
	if (part != NULL && !field->dropped &&
		(part->type != field->type || part->collation != field->collation))
		runsort_part_give_up(part);
}

static void
describe_row_type(RowType *row, Oid type, int32 typmod)
{
	TupleDesc descriptor = lookup_rowtype_tupdesc_noerror(type, typmod, true);

	row->type = type;
	row->typmod = typmod;
	row->named = NULL;
	row->is_whole = false;
	row->nfields = 0;
	if (descriptor == NULL)
		return;

	if (type != RECORDOID)
	{
		row->named = lookup_type_cache(type, 0);
		row->version = row->named->tupDesc_identifier;
	}
	row->is_whole = descriptor->natts <= MAX_FIELDS;
	row->nfields = Min(descriptor->natts, MAX_FIELDS);
	for (int i = 0; i < row->nfields; i++)
		describe_field(&row->fields[i], TupleDescAttr(descriptor, i));
	ReleaseTupleDesc(descriptor);
}

static inline RowType *
row_type_of(RunsortWalk *walk, RunsortPart *part, HeapTupleHeader record)
{
	Oid type = HeapTupleHeaderGetTypeId(record);
	int32 typmod = HeapTupleHeaderGetTypMod(record);
	RowType *row = part->state;

	if (unlikely(row == NULL))
		part->state = row =
			MemoryContextAllocZero(walk->parts->context, sizeof(RowType));
	if (unlikely(row->type != type || row->typmod != typmod ||
				 (row->named != NULL &&
				  row->named->tupDesc_identifier != row->version)))
		describe_row_type(row, type, typmod);
	return row;
}

static pg_attribute_always_inline void
walk_fields(RunsortWalk *walk, RunsortPart *part, Datum value,
			FieldWalker put_field)
{
	HeapTupleHeader record = runsort_walk_detoast(walk, value);
	RowType *row = row_type_of(walk, part, record);
	const char *data = (const char *) record + record->t_hoff;
	bool has_nulls = (record->t_infomask & HEAP_HASNULL) != 0;
	int nstored = HeapTupleHeaderGetNatts(record);
	Size at = 0;

	for (int i = 0; i < row->nfields && runsort_walk_goes_on(walk); i++)
	{
		Field *field = &row->fields[i];
		RunsortStorage storage = field->storage;
		bool isnull =
			i >= nstored || (has_nulls && att_isnull(i, record->t_bits));

		if (!field->dropped)
			runsort_walk_put_bits(walk, isnull, 1);
		if (isnull)
			continue;

		/* A varlena with a short header has no padding before it. */
		if (storage.length != -1 || !VARATT_NOT_PAD_BYTE(data + at))
			at = TYPEALIGN(storage.alignment, at);
		if (!field->dropped)
			put_field(walk, field,
					  fetch_att(data + at, storage.by_value, storage.length));
		at = att_addlength_pointer(at, storage.length, data + at);
	}
	if (!row->is_whole)
		runsort_walk_end(walk);
}

static inline void
put_value(RunsortWalk *walk, Field *field, Datum value)
{
	if (unlikely(field->part == NULL))
		field->part = runsort_part_create_default(walk->parts, field->type,
												  field->collation);
	runsort_walk_put_part(walk, field->part, value);
}

/* An image compares as an unsigned Datum, or else byte by byte. */
static inline void
put_image(RunsortWalk *walk, Field *field, Datum value)
{
	int length = field->storage.length;

	if (field->storage.by_value)
	{
		/* A narrower value was sign-extended, which keeps that order. */
		runsort_walk_put_tagged_integer(walk, DatumGetInt64(value) < 0, 1,
										DatumGetInt64(value));
	}
	else if (length > 0)
	{
		const uint8 *data = (const uint8 *) DatumGetPointer(value);

		for (int at = 0; at < length && runsort_walk_goes_on(walk);
			 at += WORD_BYTES)
		{
			Size size = Min(length - at, WORD_BYTES);
			int width = (int) size * BITS_PER_BYTE;

			runsort_walk_put_bits(walk,
								  runsort_load_padded(data + at, size) >>
									  (WORD_BITS - width),
								  width);
		}
	}
	else if (length == -1)
	{
		if (unlikely(field->part == NULL))
			field->part = runsort_part_create(walk->parts, field->type,
											  F_BYTEACMP, field->collation);
		runsort_walk_put_part(walk, field->part, value);
	}
	else
		runsort_walk_end(walk);
}

void
runsort_walk_record(RunsortWalk *walk, RunsortPart *part, Datum value)
{
	walk_fields(walk, part, value, put_value);
}

void
runsort_walk_record_image(RunsortWalk *walk, RunsortPart *part, Datum value)
{
	walk_fields(walk, part, value, put_image);
}
