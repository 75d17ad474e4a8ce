/*
 * codecs.c
 *	  The fuzzer's target for the codecs: the contract of key/key.h.
 *
 * An input is a key and a few values.  We read their keys as the engine may:
 * a word for all the values, then further words for each set that ties.  The
 * fuzzer makes the choices that in the engine depend on the other rows.
 */
#include "postgres.h"

#include "access/nbtree.h"
#include "executor/spi.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"

#include "fuzz.h"
#include "key/catalog.h"
#include "key/codecs.h"

#define MAX_VALUES 6
#define MANY_VALUES 64

/* Enough to pass the end of a guessed key. */
#define MAX_VALUE_BYTES 1500

/* No key of such a value is longer. */
#define MAX_KEY_BYTES (4 * MAX_VALUE_BYTES)

/* A type, and an order for it that has a codec. */
typedef struct Subject
{
	Oid type;
	RunsortKeyDef def;
	FmgrInfo compare; /* the operator family's own function */
	bool is_right;	  /* must even a guess agree with that? */
	char *name;
} Subject;

typedef struct Trial
{
	FuzzInput *input;
	Subject *subject;
	RunsortKey key;
} Trial;

typedef struct ValueGroup
{
	int count;
	Datum values[MAX_VALUES];
} ValueGroup;

static Subject *subjects;
static int nsubjects;

static Datum
result_value(int row, int column)
{
	bool isnull;

	return SPI_getbinval(SPI_tuptable->vals[row], SPI_tuptable->tupdesc, column,
						 &isnull);
}

static Oid
result_oid(int row, int column)
{
	return DatumGetObjectId(result_value(row, column));
}

/* has_codec(less oid, collation_id oid) */
PG_FUNCTION_INFO_V1(has_codec);
Datum
has_codec(PG_FUNCTION_ARGS)
{
	RunsortKeyDef def =
		runsort_key_from_operator(0, PG_GETARG_OID(0), PG_GETARG_OID(1), false);
	RunsortKey key = {0};

	runsort_key_init(&key, &def);
	PG_RETURN_BOOL(key.codec != NULL);
}

/* Read a target's subjects.  They stay in SPI's memory until the process ends.
 */
void
fuzz_codecs_prepare(const char *target)
{
	SPI_connect();
	SPI_execute(psprintf("SELECT type, less, collation_id, is_right "
						 "FROM subjects WHERE target = %s",
						 quote_literal_cstr(target)),
				true, 0);
	nsubjects = (int) SPI_processed;
	if (nsubjects == 0)
		elog(ERROR, "no target is named \"%s\"", target);

	subjects = palloc(nsubjects * sizeof(Subject));
	for (int row = 0; row < nsubjects; row++)
	{
		Subject *subject = &subjects[row];
		Oid less = result_oid(row, 2);
		RunsortKeyDef def =
			runsort_key_from_operator(0, less, result_oid(row, 3), false);

		/* A query keeps core's sort support even where that is wrong. */
		def.for_index = true;

		subject->type = result_oid(row, 1);
		subject->def = def;
		subject->is_right = DatumGetBool(result_value(row, 4));
		subject->name = psprintf("%s by %s", format_type_be(subject->type),
								 format_operator(less));
		if (OidIsValid(def.collation))
			subject->name = psprintf("%s under %s", subject->name,
									 get_collation_name(def.collation));
		fmgr_info(
			get_opfamily_proc(def.opfamily, def.type, def.type, BTORDER_PROC),
			&subject->compare);
	}
}

static void
require(const Trial *trial, bool holds, const char *rule, Size offset)
{
	if (!holds)
		elog(ERROR, "%s: %s, at offset %zu", trial->subject->name, rule,
			 offset);
}

static int
sign_of(int order)
{
	return (order > 0) - (order < 0);
}

static int
compare_values(const Trial *trial, Datum a, Datum b)
{
	Subject *subject = trial->subject;

	return sign_of(DatumGetInt32(
		FunctionCall2Coll(&subject->compare, subject->def.collation, a, b)));
}

/* Each value's bytes are an edit of the last one's, so that near ties abound.
 */
static void
edit_bytes(FuzzInput *input, StringInfo bytes)
{
	int cut = fuzz_byte(input);
	int repeats =
		fuzz_below(input, 16) == 1 ? fuzz_below(input, MAX_VALUE_BYTES) : 0;
	FuzzInput fresh;

	bytes->len = cut == PG_UINT8_MAX ? 0 : Max(bytes->len - cut, 0);
	fresh = fuzz_split(input, fuzz_below(input, 64));
	appendBinaryStringInfo(bytes, (const char *) fresh.data,
						   (int) fresh.length);
	for (int i = 0; i < repeats && fresh.length > 0; i++)
		appendStringInfoChar(bytes, (char) fresh.data[fresh.length - 1]);
	bytes->len = Min(bytes->len, MAX_VALUE_BYTES);
	if (bytes->len > 0 && fuzz_bool(input))
	{
		int place = fuzz_below(input, bytes->len);

		bytes->data[place] = (char) fuzz_byte(input);
	}
}

static ValueGroup
make_values(FuzzInput *input, Oid type)
{
	ValueGroup group = {0};
	StringInfoData bytes;

	initStringInfo(&bytes);
	for (int left = 2 + fuzz_below(input, MAX_VALUES - 1); left > 0; left--)
	{
		Datum value;

		edit_bytes(input, &bytes);
		if (fuzz_make_value((FuzzInput) {(uint8 *) bytes.data, bytes.len}, type,
							&value))
			group.values[group.count++] = fuzz_store_value(input, type, value);
	}
	return group;
}

/* The engine encodes in chunks, so no word may depend on its neighbours. */
static RunsortEncoded
encode(Trial *trial, const ValueGroup *group, Size offset, uint64 *words)
{
	RunsortKey *key = &trial->key;
	RunsortEncoded encoded =
		key->codec->encode(key, group->values, group->count, offset, words);

	for (int i = 0; i < group->count && encoded != RUNSORT_KEYS_DECLINED; i++)
	{
		uint64 alone;

		if (key->codec->encode(key, &group->values[i], 1, offset, &alone) !=
			RUNSORT_KEYS_DECLINED)
			require(trial, alone == words[i],
					"a word depends on the other values", offset);
	}
	return encoded;
}

static Size
offset_unit(const Trial *trial)
{
	return trial->key.codec->any_offset ? 1 : WORD_BYTES;
}

/* Do two words agree in their first few bytes, at least one? */
static bool
words_tie(uint64 a, uint64 b, Size bytes)
{
	return (a ^ b) >> (WORD_BYTES - Min(bytes, WORD_BYTES)) * BITS_PER_BYTE ==
		   0;
}

/* Skip from an offset before which the keys agree.  Returns the new one. */
static Size
check_skip(Trial *trial, const ValueGroup *group, Size offset)
{
	Size units = fuzz_byte(trial->input);
	Size limit = units == 0 ? SIZE_MAX : offset + units * offset_unit(trial);
	Size end = trial->key.codec->skip_shared(&trial->key, group->values[0],
											 group->values + 1,
											 group->count - 1, offset, limit);

	require(trial,
			end >= offset && end <= Min(limit, MAX_KEY_BYTES) &&
				end % offset_unit(trial) == 0,
			"skip_shared gives a bad offset", offset);
	for (Size at = offset; at < end; at += WORD_BYTES)
	{
		uint64 words[MAX_VALUES];

		if (encode(trial, group, at, words) == RUNSORT_KEYS_DECLINED)
			continue;
		for (int i = 1; i < group->count; i++)
			require(trial, words_tie(words[0], words[i], end - at),
					"skip_shared skips what is not shared", at);
	}
	return end;
}

/* Words that differ must order their values, and last words must be all. */
static void
check_order(const Trial *trial, const ValueGroup *group, const uint64 *words,
			bool last, Size offset)
{
	for (int i = 0; i < group->count; i++)
	{
		for (int j = 0; j < i; j++)
		{
			int order = (words[i] > words[j]) - (words[i] < words[j]);

			if (order != 0 || last)
				require(trial,
						order == compare_values(trial, group->values[i],
												group->values[j]),
						"keys disagree with the comparison function", offset);
		}
	}
}

/* Check values whose keys agree before "offset". */
static void
check_group(Trial *trial, const ValueGroup *group, Size offset)
{
	const RunsortCodec *codec = trial->key.codec;
	uint64 words[MAX_VALUES];
	bool placed[MAX_VALUES] = {0};
	RunsortEncoded encoded;
	Size step = WORD_BYTES;

	require(trial, offset <= MAX_KEY_BYTES, "a key never ends", offset);
	if (offset > 0 && codec->skip_shared != NULL && !fuzz_bool(trial->input))
		offset = check_skip(trial, group, offset);

	encoded = encode(trial, group, offset, words);
	if (encoded == RUNSORT_KEYS_DECLINED)
		return;
	if (codec->kind >= RUNSORT_KEY_EXACT || trial->subject->is_right)
		check_order(trial, group, words, encoded == RUNSORT_KEYS_END, offset);

	/* The engine may have room for only a part of the words. */
	if (codec->any_offset)
		step -= fuzz_below(trial->input, WORD_BYTES);

	/* It reads on past the end of these keys if those of other rows go on. */
	if (encoded == RUNSORT_KEYS_END &&
		(offset > MAX_KEY_BYTES / 2 || !fuzz_bool(trial->input)))
		return;

	for (int first = 0; first < group->count; first++)
	{
		ValueGroup tied = {0};

		for (int i = first; i < group->count; i++)
		{
			if (!placed[i] && words_tie(words[first], words[i], step))
			{
				tied.values[tied.count++] = group->values[i];
				placed[i] = true;
			}
		}
		if (tied.count > 1)
			check_group(trial, &tied, offset + step);
	}
}

/* The comparator decides what a codec declines or only guesses. */
static void
check_comparator(Trial *trial, const ValueGroup *group)
{
	SortSupport ssup = &trial->key.ssup;

	for (int i = 1; i < group->count; i++)
	{
		Datum a = group->values[i - 1];
		Datum b = group->values[i];

		require(trial,
				sign_of(ssup->comparator(a, b, ssup)) ==
					compare_values(trial, a, b),
				"the comparator disagrees with the comparison function", 0);
	}
}

/* Put the codec through some of what may come before a round. */
static void
prepare_codec(Trial *trial, const ValueGroup *group)
{
	RunsortKey *key = &trial->key;
	const RunsortCodec *codec = key->codec;
	int sample = fuzz_below(trial->input, group->count + 1);
	uint64 word;

	/* A codec may decline values until it has seen many. */
	for (int left = fuzz_bool(trial->input) ? 0 : MANY_VALUES; left > 0; left--)
		(void) codec->encode(key, group->values, 1, 0, &word);

	if (codec->learn != NULL && sample > 0)
		(void) codec->learn(key, group->values, sample);

	/* A right key misplaces nothing. */
	if (trial->subject->is_right)
		return;
	if (codec->correct != NULL && group->count > 1 && fuzz_bool(trial->input))
		(void) codec->correct(key, group->values[0], group->values[1]);
	if (codec->fall_back != NULL && fuzz_below(trial->input, 8) == 1)
		(void) codec->fall_back(key);
}

void
fuzz_codecs(FuzzInput *input)
{
	Trial trial = {input, &subjects[fuzz_below(input, nsubjects)]};
	ValueGroup group = make_values(input, trial.subject->type);
	uint64 words[MAX_VALUES];

	if (group.count == 0)
		return;
	runsort_key_init(&trial.key, &trial.subject->def);
	prepare_codec(&trial, &group);

	check_comparator(&trial, &group);
	check_group(&trial, &group, 0);

	/* A round takes several words of every row, whether or not they tie. */
	(void) encode(&trial, &group, fuzz_byte(input) * offset_unit(&trial),
				  words);
}
