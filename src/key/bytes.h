/*
 * bytes.h
 *	  Reading the bytes of variable-length values.
 *
 * Only a toasted value costs a function call, and nothing here reads past a
 * value's end.
 */
#ifndef RUNSORT_KEY_BYTES_H
#define RUNSORT_KEY_BYTES_H

#include "access/detoast.h"
#include "fmgr.h"
#include "port/pg_bitutils.h"
#include "port/pg_bswap.h"

#include "key/codecs.h"

typedef enum RunsortStringLayout
{
	LAYOUT_VARLENA,
	LAYOUT_BPCHAR, /* a varlena whose trailing spaces do not count */
	LAYOUT_NAME	   /* ends at a zero byte; in an index, so does its storage */
} RunsortStringLayout;

typedef struct RunsortBytes
{
	const uint8 *data;
	Size length;
	void *copy; /* if the value had to be detoasted */
} RunsortBytes;

static inline uint64
runsort_load64(const uint8 *data)
{
	uint64 word;

	memcpy(&word, data, sizeof(word));
	return pg_ntoh64(word);
}

static inline uint32
runsort_load32(const uint8 *data)
{
	uint32 word;

	memcpy(&word, data, sizeof(word));
	return pg_ntoh32(word);
}

/* The first eight bytes, padded with zeros. */
static inline uint64
runsort_load_padded(const uint8 *data, Size length)
{
	if (length >= WORD_BYTES)
		return runsort_load64(data);

	/* Overlapping loads cover several lengths with one branch. */
	if (length >= 4)
		return (uint64) runsort_load32(data) << 32 |
			   (uint64) runsort_load32(data + length - 4) << (64 - 8 * length);
	if (length == 0)
		return 0;
	return (uint64) data[0] << 56 |
		   (uint64) data[length / 2] << (56 - 8 * (length / 2)) |
		   (uint64) data[length - 1] << (64 - 8 * length);
}

/* The number of leading bytes, up to "length", that a and b share. */
static inline Size
runsort_shared_length(const uint8 *a, const uint8 *b, Size length)
{
	Size shared = 0;

	for (; shared + WORD_BYTES <= length; shared += WORD_BYTES)
	{
		uint64 difference =
			runsort_load64(a + shared) ^ runsort_load64(b + shared);

		if (difference != 0)
			return shared + (63 - pg_leftmost_one_pos64(difference)) / 8;
	}
	while (shared < length && a[shared] == b[shared])
		shared++;
	return shared;
}

static inline bool
runsort_is_toasted(const struct varlena *value)
{
	return VARATT_IS_EXTERNAL(value) || VARATT_IS_COMPRESSED(value);
}

/* Are two values stored alike?  Then no comparator can tell them apart. */
static inline bool
runsort_varlenas_are_identical(Datum a, Datum b)
{
	const char *left = DatumGetPointer(a);
	const char *right = DatumGetPointer(b);
	Size size = VARSIZE_ANY(left);

	/* Neighbours in an order tend to differ at their ends, if anywhere. */
	return size == VARSIZE_ANY(right) && left[size - 1] == right[size - 1] &&
		   memcmp(left, right, size) == 0;
}

/*
 * Is this string known to have no zero byte?  Under a collation, such a byte
 * hides the rest from some of core's comparisons and not from others.
 */
static inline bool
runsort_is_plain_string(Datum value)
{
	const struct varlena *stored = (struct varlena *) DatumGetPointer(value);

	return !runsort_is_toasted(stored) &&
		   memchr(VARDATA_ANY(stored), 0, VARSIZE_ANY_EXHDR(stored)) == NULL;
}

/* All of a value's bytes.  Pair with runsort_bytes_close. */
static pg_attribute_always_inline RunsortBytes
runsort_bytes_open(Datum value, RunsortStringLayout layout)
{
	struct varlena *stored = (struct varlena *) DatumGetPointer(value);
	RunsortBytes bytes = {0};

	if (layout == LAYOUT_NAME)
	{
		bytes.data = (const uint8 *) stored;
		bytes.length = strlen((const char *) stored);
		return bytes;
	}

	if (unlikely(runsort_is_toasted(stored)))
		bytes.copy = stored = detoast_attr(stored);
	bytes.data = (const uint8 *) VARDATA_ANY(stored);
	bytes.length = VARSIZE_ANY_EXHDR(stored);

	if (layout == LAYOUT_BPCHAR)
	{
		while (bytes.length >= WORD_BYTES &&
			   memcmp(bytes.data + bytes.length - WORD_BYTES, "        ",
					  WORD_BYTES) == 0)
			bytes.length -= WORD_BYTES;
		while (bytes.length > 0 && bytes.data[bytes.length - 1] == ' ')
			bytes.length--;
	}
	return bytes;
}

/*
 * A value's bytes from "start" on: at least "wanted" of them, if it has that
 * many.  Pair with runsort_bytes_close.
 */
static pg_attribute_always_inline RunsortBytes
runsort_bytes_open_at(Datum value, RunsortStringLayout layout, Size start,
					  Size wanted)
{
	struct varlena *stored = (struct varlena *) DatumGetPointer(value);
	RunsortBytes bytes;

	/* No slice of a bpchar can tell whether its spaces are trailing ones. */
	if (layout == LAYOUT_VARLENA && unlikely(runsort_is_toasted(stored)))
	{
		Size length = toast_raw_datum_size(value) - VARHDRSZ;

		start = Min(start, length);
		stored = detoast_attr_slice(stored, (int32) start,
									(int32) Min(wanted, length - start));
		bytes = runsort_bytes_open(PointerGetDatum(stored), layout);
		bytes.copy = stored;
		return bytes;
	}

	bytes = runsort_bytes_open(value, layout);
	start = Min(start, bytes.length);
	bytes.data += start;
	bytes.length -= start;
	return bytes;
}

static inline void
runsort_bytes_close(RunsortBytes bytes)
{
	if (unlikely(bytes.copy != NULL))
		pfree(bytes.copy);
}

/* How many bytes from "start" on, up to "most", all values share with model. */
static pg_attribute_always_inline Size
runsort_bytes_shared(RunsortStringLayout layout, Datum model,
					 const Datum *values, int count, Size start, Size most)
{
	RunsortBytes expected = runsort_bytes_open_at(model, layout, start, most);
	Size shared = Min(most, expected.length);

	for (int i = 0; i < count && shared > 0; i++)
	{
		RunsortBytes bytes =
			runsort_bytes_open_at(values[i], layout, start, shared);

		shared = runsort_shared_length(expected.data, bytes.data,
									   Min(shared, bytes.length));
		runsort_bytes_close(bytes);
	}
	runsort_bytes_close(expected);
	return shared;
}

#endif /* RUNSORT_KEY_BYTES_H */
