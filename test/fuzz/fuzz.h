/*
 * fuzz.h
 *	  What the fuzzer's targets share.
 *
 * A target turns libFuzzer's bytes into a case, and raises an error if the code
 * under test gets it wrong.  All that it allocates is freed after each input.
 */
#ifndef FUZZ_H
#define FUZZ_H

#include "compat.h"

/* The bytes not yet used.  Past its end an input has zeros for ever. */
typedef struct FuzzInput
{
	const uint8 *data;
	Size length;
} FuzzInput;

static inline uint8
fuzz_byte(FuzzInput *input)
{
	if (input->length == 0)
		return 0;
	input->length--;
	return *input->data++;
}

/* A number from 0 to limit - 1, where the limit is at most 65536. */
static inline int
fuzz_below(FuzzInput *input, int limit)
{
	int number = fuzz_byte(input);

	if (limit > PG_UINT8_MAX + 1)
		number |= fuzz_byte(input) << BITS_PER_BYTE;
	return number % limit;
}

static inline bool
fuzz_bool(FuzzInput *input)
{
	return fuzz_below(input, 2) == 1;
}

/* Split off up to "length" bytes as an input of their own. */
static inline FuzzInput
fuzz_split(FuzzInput *input, Size length)
{
	FuzzInput part = {input->data, Min(length, input->length)};

	input->data += part.length;
	input->length -= part.length;
	return part;
}

/* driver.c */
extern void *fuzz_exact_copy(const void *data, Size size, Size misalignment);

/* values.c */
extern bool fuzz_make_value(FuzzInput input, Oid type, Datum *value);
extern Datum fuzz_store_value(FuzzInput *input, Oid type, Datum value);

/* codecs.c */
extern void fuzz_codecs_prepare(const char *target);
extern void fuzz_codecs(FuzzInput *input);

/* heap.c */
extern void fuzz_heap(FuzzInput *input);

#endif /* FUZZ_H */
