/*
 * bytewise.c
 *	  Exact keys for strings that compare byte by byte.
 *
 * Text is its own key.  It should have no zero bytes, though a cast can make
 * one, and we decline any that could pass for padding.  In bytea and bit
 * strings they are common, so each word of their key is a piece of seven bytes,
 * then the number of bits from that piece to the string's end, capped at one
 * more than a piece holds.  Unlike escaping, that lets us find any word without
 * reading those before it.
 */
#include "postgres.h"

#include "utils/varbit.h"

#include "key/bytes.h"

#define PIECE_BYTES (WORD_BYTES - 1)
#define PIECE_BITS (PIECE_BYTES * BITS_PER_BYTE)

static pg_attribute_always_inline RunsortEncoded
encode_string(RunsortStringLayout layout, const Datum *values, int count,
			  Size offset, uint64 *words)
{
	bool more = false;
	bool ends_in_zero = false;

	for (int i = 0; i < count; i++)
	{
		RunsortBytes bytes =
			runsort_bytes_open_at(values[i], layout, offset, WORD_BYTES + 1);

		words[i] = runsort_load_padded(bytes.data, bytes.length);
		more |= bytes.length > WORD_BYTES;
		if (bytes.length > 0)
			ends_in_zero |= bytes.data[Min(bytes.length, WORD_BYTES) - 1] == 0;
		runsort_bytes_close(bytes);
	}
	return ends_in_zero ? RUNSORT_KEYS_DECLINED : runsort_encoded(more);
}

#define STRING_CODEC(name, layout) \
	static RunsortEncoded encode_##name(RunsortKey *key, const Datum *values, \
										int count, Size offset, uint64 *words) \
	{ \
		return encode_string(layout, values, count, offset, words); \
	} \
	static Size skip_##name(RunsortKey *key, Datum model, const Datum *values, \
							int count, Size offset, Size limit) \
	{ \
		return offset + runsort_bytes_shared(layout, model, values, count, \
											 offset, limit - offset); \
	} \
	const RunsortCodec runsort_codec_##name = {.encode = encode_##name, \
											   .skip_shared = skip_##name, \
											   .any_offset = true, \
											   .kind = RUNSORT_KEY_EXACT}

STRING_CODEC(text, LAYOUT_VARLENA);
STRING_CODEC(bpchar, LAYOUT_BPCHAR);
STRING_CODEC(name, LAYOUT_NAME);

/* A bit string's length in bits, which it stores before them. */
static inline Size
bit_string_length(Datum value)
{
	RunsortBytes bytes =
		runsort_bytes_open_at(value, LAYOUT_VARLENA, 0, VARBITHDRSZ);
	int32 length;

	memcpy(&length, bytes.data, sizeof(length));
	runsort_bytes_close(bytes);
	return length;
}

/* "header" is VARBITHDRSZ for bit strings, and 0 for bytea. */
static pg_attribute_always_inline RunsortEncoded
encode_pieces(Size header, const Datum *values, int count, Size offset,
			  uint64 *words)
{
	Size start = offset / WORD_BYTES * PIECE_BYTES;
	bool more = false;

	Assert(offset % WORD_BYTES == 0);
	for (int i = 0; i < count; i++)
	{
		RunsortBytes bytes = runsort_bytes_open_at(values[i], LAYOUT_VARLENA,
												   header + start, WORD_BYTES);
		uint64 piece = runsort_load_padded(bytes.data, bytes.length);
		uint64 bits = (uint64) bytes.length * BITS_PER_BYTE;

		if (header > 0 && bits > 0)
			bits = bit_string_length(values[i]) - start * BITS_PER_BYTE;
		words[i] = (piece & ~UINT64CONST(0xFF)) | Min(bits, PIECE_BITS + 1);
		more |= bits > PIECE_BITS;
		runsort_bytes_close(bytes);
	}
	return runsort_encoded(more);
}

/* Words agree if their pieces do, and every string goes on after them. */
static Size
skip_pieces(Size header, Datum model, const Datum *values, int count,
			Size offset, Size limit)
{
	Size shared =
		runsort_bytes_shared(LAYOUT_VARLENA, model, values, count,
							 header + offset / WORD_BYTES * PIECE_BYTES,
							 (limit - offset) / WORD_BYTES * PIECE_BYTES + 1);

	return offset + (Max(shared, 1) - 1) / PIECE_BYTES * WORD_BYTES;
}

#define PIECES_CODEC(name, header) \
	static RunsortEncoded encode_##name(RunsortKey *key, const Datum *values, \
										int count, Size offset, uint64 *words) \
	{ \
		return encode_pieces(header, values, count, offset, words); \
	} \
	static Size skip_##name(RunsortKey *key, Datum model, const Datum *values, \
							int count, Size offset, Size limit) \
	{ \
		return skip_pieces(header, model, values, count, offset, limit); \
	} \
	const RunsortCodec runsort_codec_##name = {.encode = encode_##name, \
											   .skip_shared = skip_##name, \
											   .kind = RUNSORT_KEY_EXACT}

PIECES_CODEC(bytea, 0);
PIECES_CODEC(bits, VARBITHDRSZ);
