/*
 * heap.c
 *	  The fuzzer's target for the heap reader: it must read as core does.
 *
 * An input is a table's columns, some tuples, and the columns to read.  Neither
 * reader looks inside a value, so only the values' sizes and headers matter.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/tupdesc_details.h"
#include "catalog/pg_type.h"

#include "fuzz.h"
#include "heap/reader.h"

#define MAX_COLUMNS 40
#define MAX_DISTINCT_TUPLES 8
#define MAX_WANTED 12

/* Enough for a length whose low byte looks like padding. */
#define MAX_VALUE_BYTES 300

/* Every combination of length, alignment and storage that differs in kind. */
static const Oid column_types[] = {
	INT4OID, INT8OID,	INT2OID,  BOOLOID, TIDOID,	MACADDROID,	   UUIDOID,
	NAMEOID, TIMETZOID, POINTOID, TEXTOID, PATHOID, INT2VECTOROID,
};

static Datum
make_varlena(FuzzInput *input, char *bytes)
{
	int length = fuzz_below(input, MAX_VALUE_BYTES - VARHDRSZ);

	switch (fuzz_below(input, 4))
	{
		case 0:
			SET_VARSIZE(bytes, VARHDRSZ + length);
			break;
		case 1:
			SET_VARSIZE_SHORT(bytes,
							  VARHDRSZ_SHORT + length % VARATT_SHORT_MAX);
			break;
		case 2:
			SET_VARSIZE_COMPRESSED(bytes, VARHDRSZ + length);
			break;
		default:
			SET_VARTAG_EXTERNAL(bytes, VARTAG_ONDISK);
			break;
	}
	return PointerGetDatum(bytes);
}

/* Its bytes count up, or are all zero like padding. */
static Datum
make_value(FuzzInput *input, Form_pg_attribute attribute)
{
	char *bytes = palloc(MAX_VALUE_BYTES);
	int first = fuzz_byte(input);

	for (int i = 0; i < MAX_VALUE_BYTES; i++)
		bytes[i] = (char) (first == 0 ? 0 : first + i);
	if (attribute->attlen == -1)
		return make_varlena(input, bytes);
	return fetch_att(bytes, attribute->attbyval, attribute->attlen);
}

static TupleDesc
describe(const Oid *types, int count)
{
	TupleDesc desc = CreateTemplateTupleDesc(count);

	for (int i = 0; i < count; i++)
		TupleDescInitEntry(desc, i + 1, NULL, types[i], -1, 0);
	return desc;
}

/* Core keeps each such value for good, so the fuzzer does not choose them. */
static void
add_missing_values(FuzzInput *input, TupleDesc desc)
{
	AttrMissing *missing = palloc0(desc->natts * sizeof(AttrMissing));

	desc->constr = palloc0(sizeof(TupleConstr));
	desc->constr->missing = missing;
	for (int i = 0; i < desc->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(desc, i);
		uint8 seed[] = {i + 1, i};

		if (!fuzz_bool(input))
			continue;
		missing[i].am_present = attribute->atthasmissing = true;
		missing[i].am_value =
			make_value(&(FuzzInput) {seed, sizeof(seed)}, attribute);
#if PG_VERSION_NUM >= 180000
		populate_compact_attribute(desc, i);
#endif
	}
}

/* A tuple that may be older than the table's last columns. */
static HeapTuple
make_tuple(FuzzInput *input, const Oid *types, int ncolumns)
{
	int lacking = fuzz_bool(input) ? fuzz_below(input, ncolumns + 1) : 0;
	TupleDesc desc = describe(types, ncolumns - lacking);
	Datum values[MAX_COLUMNS];
	bool isnull[MAX_COLUMNS];
	HeapTuple tuple;

	for (int i = 0; i < desc->natts; i++)
	{
		isnull[i] = fuzz_below(input, 4) == 1;
		values[i] = isnull[i] ? 0 : make_value(input, TupleDescAttr(desc, i));
	}
	tuple = heap_form_tuple(desc, values, isnull);
	tuple->t_data = fuzz_exact_copy(tuple->t_data, tuple->t_len, 0);
	return tuple;
}

/* Both point into the tuple, so even Datums passed by reference are equal. */
static void
check_row(const RunsortHeapReader *reader, int row, HeapTuple tuple,
		  TupleDesc desc, const AttrNumber *attnums)
{
	Datum values[MAX_COLUMNS];
	bool isnull[MAX_COLUMNS];

	heap_deform_tuple(tuple, desc, values, isnull);
	for (int i = 0; i < reader->nwanted; i++)
	{
		int column = attnums[i] - 1;
		int place = row * reader->width + i;

		if (reader->isnull[place] != isnull[column] ||
			(!isnull[column] && reader->values[place] != values[column]))
			elog(ERROR, "column %d of row %d differs from core's", attnums[i],
				 row);
	}
}

/* A reader whose output ends where AddressSanitizer can see it. */
static RunsortHeapReader *
make_reader(TupleDesc desc, const AttrNumber *attnums, int nwanted, int width)
{
	RunsortHeapReader *reader =
		runsort_heap_reader_create(desc, attnums, nwanted, width);
	Size count = (Size) reader->max_rows * width;

	reader->values = fuzz_exact_copy(reader->values, count * sizeof(Datum), 0);
	reader->isnull = fuzz_exact_copy(reader->isnull, count * sizeof(bool), 0);
	return reader;
}

void
fuzz_heap(FuzzInput *input)
{
	int ncolumns = 1 + fuzz_below(input, MAX_COLUMNS);
	int nwanted = 1 + fuzz_below(input, MAX_WANTED);
	int width = nwanted + fuzz_below(input, 3);
	int ndistinct = 1 + fuzz_below(input, MAX_DISTINCT_TUPLES);
	int ntuples = 1 + fuzz_below(input, MaxHeapTuplesPerPage);
	Oid types[MAX_COLUMNS] = {0};
	AttrNumber attnums[MAX_WANTED] = {0};
	HeapTuple tuples[MAX_DISTINCT_TUPLES];
	HeapTupleHeader page[MaxHeapTuplesPerPage];
	RunsortHeapReader *reader;
	TupleDesc desc;

	for (int i = 0; i < ncolumns; i++)
		types[i] = column_types[fuzz_below(input, lengthof(column_types))];
	for (int i = 0; i < nwanted; i++)
		attnums[i] = ncolumns - fuzz_below(input, ncolumns);
	desc = describe(types, ncolumns);
	add_missing_values(input, desc);
	for (int i = 0; i < ndistinct; i++)
		tuples[i] = make_tuple(input, types, ncolumns);
	for (int i = 0; i < ntuples; i++)
		page[i] = tuples[i % ndistinct]->t_data;

	reader = make_reader(desc, attnums, nwanted, width);
	for (int done = 0; done < ntuples;)
	{
		int count = runsort_heap_read(reader, page + done, ntuples - done);

		if (count < 1 || count > ntuples - done)
			elog(ERROR, "read %d tuples out of %d", count, ntuples - done);
		for (int row = 0; row < count; row++, done++)
			check_row(reader, row, tuples[done % ndistinct], desc, attnums);
	}
}
