/*
 * values.c
 *	  Making values of any type that has a codec from the fuzzer's bytes.
 *
 * A string is the bytes themselves, since casts can make any.  Other values go
 * through their type's receive function or constructor, so the server vouches
 * for them.  The server is not instrumented and gives the fuzzer no hints, so
 * we first bend the bytes into a message that it is likely to accept.
 */
#include "postgres.h"

#include <sys/socket.h>

#include "access/detoast.h"
#include "access/htup_details.h"
#include "access/toast_compression.h"
#include "access/toast_internals.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "libpq/pqformat.h"
#include "mb/pg_wchar.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/datum.h"
#include "utils/inet.h"
#include "utils/json.h"
#include "utils/lsyscache.h"
#include "utils/multirangetypes.h"
#include "utils/rangetypes.h"
#include "utils/typcache.h"

#include "fuzz.h"

#define MAX_ELEMENTS 3
#define MAX_JSON_DEPTH 4

/* As in setup.sql, which names them from "a" on. */
#define ENUM_LABELS 8

static uint64
take_integer(FuzzInput *input, int bytes)
{
	uint64 number = 0;

	while (bytes-- > 0)
		number = number << BITS_PER_BYTE | fuzz_byte(input);
	return number;
}

static void
send_bytes(StringInfo message, FuzzInput *input, Size count)
{
	while (count-- > 0)
		pq_sendbyte(message, fuzz_byte(input));
}

static void
send_numeric(StringInfo message, FuzzInput *input)
{
	/* Positive, negative, NaN, and the two infinities. */
	static const uint16 signs[] = {0, 0x4000, 0xC000, 0xD000, 0xF000};
	uint16 sign = signs[fuzz_below(input, lengthof(signs))];
	uint16 weight = take_integer(input, sizeof(int16));
	uint16 scale = fuzz_below(input, 0x4000);
	Size ndigits = input->length / sizeof(int16);

	pq_sendint16(message, ndigits);
	pq_sendint16(message, weight);
	pq_sendint16(message, sign);
	pq_sendint16(message, scale);
	while (ndigits-- > 0)
		pq_sendint16(message, fuzz_below(input, 10000));
}

static void
send_inet(StringInfo message, FuzzInput *input)
{
	bool version6 = fuzz_bool(input);
	int bytes = version6 ? 16 : 4;

	pq_sendbyte(message, version6 ? PGSQL_AF_INET6 : PGSQL_AF_INET);
	pq_sendbyte(message, fuzz_below(input, bytes * BITS_PER_BYTE + 1));
	pq_sendbyte(message, false);
	pq_sendbyte(message, bytes);
	send_bytes(message, input, bytes);
}

static void
send_bits(StringInfo message, FuzzInput *input)
{
	int spare = fuzz_below(input, BITS_PER_BYTE);

	pq_sendint32(message, Max((int) input->length * BITS_PER_BYTE - spare, 0));
	send_bytes(message, input, input->length);
}

static void
send_value(StringInfo message, FuzzInput *input, Oid type)
{
	if (type == NUMERICOID)
		send_numeric(message, input);
	else if (type == INETOID)
		send_inet(message, input);
	else if (type == BITOID || type == VARBITOID)
		send_bits(message, input);
	else if (type == TIMEOID || type == TIMETZOID)
	{
		pq_sendint64(message, take_integer(input, 5) % (USECS_PER_DAY + 1));
		if (type == TIMETZOID)
			pq_sendint32(message,
						 (int32) take_integer(input, 4) % TZDISP_LIMIT);
	}
	else if (type_is_enum(type))
		pq_sendbyte(message, 'a' + fuzz_below(input, ENUM_LABELS));
	else if (get_typlen(type) > 0)
		send_bytes(message, input, get_typlen(type));
	else
		elog(ERROR, "cannot make values of type %s", format_type_be(type));
}

/* These receive functions hold nothing when they refuse a message. */
static bool
receive_value(FuzzInput input, Oid type, Datum *value)
{
	MemoryContext context = CurrentMemoryContext;
	volatile bool accepted = true;
	StringInfoData message;
	Oid function;
	Oid parameter;

	initStringInfo(&message);
	send_value(&message, &input, type);
	getTypeBinaryInputInfo(type, &function, &parameter);
	PG_TRY();
	{
		*value = OidReceiveFunctionCall(function, &message, parameter, -1);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION)
			PG_RE_THROW();
		FlushErrorState();
		accepted = false;
	}
	PG_END_TRY();
	return accepted;
}

/* An element or a bound.  Returns false if there is to be none. */
static bool
make_part(FuzzInput *input, Oid type, Datum *part)
{
	int length = fuzz_byte(input);

	return length > 0 &&
		   fuzz_make_value(fuzz_split(input, length - 1), type, part);
}

static Datum
make_array(FuzzInput input, Oid element)
{
	TypeCacheEntry *type = lookup_type_cache(element, 0);
	int count = fuzz_below(&input, MAX_ELEMENTS + 1);
	int ndims = 1 + fuzz_bool(&input);
	int lengths[] = {count, 1};
	int lower_bounds[] = {fuzz_bool(&input), 1};
	Datum values[MAX_ELEMENTS] = {0};
	bool isnull[MAX_ELEMENTS] = {0};

	for (int i = 0; i < count; i++)
		isnull[i] = !make_part(&input, element, &values[i]);
	return PointerGetDatum(construct_md_array(
		values, isnull, ndims, lengths, lower_bounds, element, type->typlen,
		type->typbyval, type->typalign));
}

/* The range types of setup.sql have no canonical form to be put in. */
static Datum
make_range_value(FuzzInput input, Oid range)
{
	TypeCacheEntry *type = lookup_type_cache(range, TYPECACHE_RANGE_INFO);
	RangeBound bounds[2] = {{.lower = true}, {.lower = false}};

	for (int i = 0; i < lengthof(bounds); i++)
	{
		bounds[i].inclusive = fuzz_bool(&input);
		bounds[i].infinite =
			!make_part(&input, type->rngelemtype->type_id, &bounds[i].val);
	}
	if (range_cmp_bound_values(type, &bounds[0], &bounds[1]) > 0)
		return RangeTypePGetDatum(make_empty_range(type));
#if PG_VERSION_NUM >= 160000
	return RangeTypePGetDatum(
		make_range(type, bounds, bounds + 1, false, NULL));
#else
	return RangeTypePGetDatum(make_range(type, bounds, bounds + 1, false));
#endif
}

static Datum
make_multirange_value(FuzzInput input, Oid multirange)
{
	TypeCacheEntry *type =
		lookup_type_cache(multirange, TYPECACHE_MULTIRANGE_INFO)->rngtype;
	RangeType *ranges[MAX_ELEMENTS];
	int count = 0;
	Datum range;

	while (count < MAX_ELEMENTS && make_part(&input, type->type_id, &range))
		ranges[count++] = DatumGetRangeTypeP(range);
	return MultirangeTypePGetDatum(
		make_multirange(multirange, type, count, ranges));
}

static Datum
make_oidvector(FuzzInput input)
{
	int count = fuzz_below(&input, MAX_ELEMENTS + 1);
	Oid oids[MAX_ELEMENTS];

	for (int i = 0; i < count; i++)
		oids[i] = (Oid) take_integer(&input, sizeof(Oid));
	return PointerGetDatum(buildoidvector(oids, count));
}

/* A dropped field has a value too, as in a record from before it was dropped */
static Datum
make_record(FuzzInput input, Oid type)
{
	TupleDesc descriptor = lookup_rowtype_tupdesc_copy(type, -1);
	Datum *values = palloc0(descriptor->natts * sizeof(Datum));
	bool *isnull = palloc(descriptor->natts * sizeof(bool));

	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute field = TupleDescAttr(descriptor, i);
		Oid field_type = field->attisdropped ? TEXTOID : field->atttypid;

		isnull[i] = !make_part(&input, field_type, &values[i]);
		if (!isnull[i] && field->attlen == -1)
			values[i] = fuzz_store_value(&input, field_type, values[i]);
	}
	return HeapTupleGetDatum(heap_form_tuple(descriptor, values, isnull));
}

/* As much of the input as is a string in the database's encoding. */
static char *
valid_string(FuzzInput input)
{
	const char *bytes = (const char *) input.data;

	return pnstrdup(bytes, pg_encoding_verifymbstr(GetDatabaseEncoding(), bytes,
												   (int) input.length));
}

static void
write_json_string(StringInfo json, FuzzInput *input)
{
	escape_json(json, valid_string(fuzz_split(input, fuzz_below(input, 40))));
}

static void
write_json(StringInfo json, FuzzInput *input, int depth)
{
	static const char *const words[] = {"null", "false", "true"};
	int kind = fuzz_below(input, depth < MAX_JSON_DEPTH ? 5 : 3);
	bool is_object = kind == 3;

	if (kind == 0)
		appendStringInfoString(json, words[fuzz_below(input, lengthof(words))]);
	else if (kind == 1)
		write_json_string(json, input);
	else if (kind == 2)
	{
		int digits = (int16) take_integer(input, sizeof(int16));

		appendStringInfo(json, "%de%d", digits, (int8) fuzz_byte(input));
	}
	else
	{
		appendStringInfoChar(json, is_object ? '{' : '[');
		for (int left = fuzz_below(input, MAX_ELEMENTS + 1); left > 0; left--)
		{
			if (is_object)
			{
				write_json_string(json, input);
				appendStringInfoChar(json, ':');
			}
			write_json(json, input, depth + 1);
			appendStringInfoString(json, left > 1 ? "," : "");
		}
		appendStringInfoChar(json, is_object ? '}' : ']');
	}
}

static Datum
make_jsonb(FuzzInput input)
{
	StringInfoData json;

	initStringInfo(&json);
	write_json(&json, &input, 0);
	return DirectFunctionCall1(jsonb_in, CStringGetDatum(json.data));
}

/* Returns false if the type refuses these bytes. */
bool
fuzz_make_value(FuzzInput input, Oid type, Datum *value)
{
	const char *bytes = (const char *) input.data;

	type = getBaseType(type);
	if (type == TEXTOID || type == BPCHAROID || type == BYTEAOID)
		*value = PointerGetDatum(cstring_to_text_with_len(bytes, input.length));
	else if (type == NAMEOID)
		*value = PointerGetDatum(memcpy(palloc0(NAMEDATALEN), bytes,
										Min(input.length, NAMEDATALEN - 1)));
	else if (type == JSONBOID)
		*value = make_jsonb(input);
	else if (type == OIDVECTOROID)
		*value = make_oidvector(input);
	else if (type == TypenameGetTypid("citext"))
		*value = CStringGetTextDatum(valid_string(input));
	else if (type_is_rowtype(type))
		*value = make_record(input, type);
	else if (type_is_multirange(type))
		*value = make_multirange_value(input, type);
	else if (type_is_array(type))
		*value = make_array(input, get_element_type(type));
	else if (type_is_range(type))
		*value = make_range_value(input, type);
	else
		return receive_value(input, type, value);
	return true;
}

/* With a one-byte header if it can have one, and then at an odd address. */
static struct varlena *
store_short(struct varlena *value)
{
	struct varlena *stored;

	if (!VARATT_CAN_MAKE_SHORT(value))
		return fuzz_exact_copy(value, VARSIZE(value), 0);
	stored = fuzz_exact_copy(VARDATA(value) - VARHDRSZ_SHORT,
							 VARATT_CONVERTED_SHORT_SIZE(value), 1);
	SET_VARSIZE_SHORT(stored, VARATT_CONVERTED_SHORT_SIZE(value));
	return stored;
}

/* A pointer to memory takes the codecs the same way as one to a TOAST table. */
static struct varlena *
store_out_of_line(struct varlena *value)
{
	varatt_indirect indirect = {value};
	struct varlena *pointer = palloc(INDIRECT_POINTER_SIZE);

	SET_VARTAG_EXTERNAL(pointer, VARTAG_INDIRECT);
	memcpy(VARDATA_EXTERNAL(pointer), &indirect, sizeof(indirect));
	return fuzz_exact_copy(pointer, INDIRECT_POINTER_SIZE, 1);
}

/* The value in one of the forms that a tuple may have it in. */
Datum
fuzz_store_value(FuzzInput *input, Oid type, Datum value)
{
	TypeCacheEntry *entry = lookup_type_cache(type, 0);
	void *stored = DatumGetPointer(value);

	if (entry->typbyval)
		return value;

	/* An index keeps a name only as far as its terminator. */
	if (type == NAMEOID)
		return PointerGetDatum(fuzz_exact_copy(stored, strlen(stored) + 1, 0));
	if (entry->typlen > 0)
		return PointerGetDatum(fuzz_exact_copy(stored, entry->typlen, 0));
	if (entry->typstorage == TYPSTORAGE_PLAIN)
		return PointerGetDatum(fuzz_exact_copy(stored, VARSIZE(stored), 0));

	if (fuzz_bool(input))
	{
		Datum compressed = toast_compress_datum(value, TOAST_PGLZ_COMPRESSION);

		if (DatumGetPointer(compressed) != NULL)
			stored = DatumGetPointer(compressed);
	}
	if (fuzz_bool(input))
		return PointerGetDatum(store_short(stored));
	stored = fuzz_exact_copy(stored, VARSIZE(stored), 0);
	return PointerGetDatum(fuzz_bool(input) ? store_out_of_line(stored) :
											  stored);
}
