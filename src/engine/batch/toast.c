/*
 * toast.c
 *	  Fetching each toasted key of a batch once.
 *
 * A row keeps its values toasted, so that it takes no more room than in core.
 * While a batch is sorted, we keep copies of its toasted keys in what memory
 * the sort has to spare.  Where that is too little, we keep only the heads of
 * strings, which is all that most codecs read.
 *
 * That would leave the proof of a guess to fetch each string again.  So while
 * we have it, we make a bracket: two short strings that the comparator puts on
 * either side of it.  Strings whose brackets do not overlap are in the order of
 * their brackets, whatever the collation.
 */
#include "postgres.h"

#include "catalog/pg_opfamily.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "mb/pg_wchar.h"
#include "utils/memutils.h"

#include "engine/batch/toast.h"

/* With its header, a head is a power of two, as palloc would make it. */
#define MIN_HEAD_CHUNK 32
#define MAX_HEAD_CHUNK 1024

/* A codec reads no further than this past the offset that it is asked for. */
#define CODEC_REACH 16

/* In multiples of a row's share of the memory. */
#define HOPELESS_SIZE 4

#define MAX_BRACKET 24
#define FIRST_BRACKETS 8

/* Under ICU, no character sorts after U+FFFF. */
static const char last_character[] = "\xEF\xBF\xBF";

typedef struct Copy
{
	Datum stored;
	struct varlena *whole; /* either of these may be NULL */
	struct varlena *head;
	const RunsortKey *key; /* that the head is for; a column may be in two */
	uint8 bracket;		   /* the bytes of the head that make one, or 0 */
	char status;
} Copy;

#define SH_PREFIX copies
#define SH_ELEMENT_TYPE Copy
#define SH_KEY_TYPE Datum
#define SH_KEY stored
#define SH_HASH_KEY(table, key) murmurhash32((uint32) (key))
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_GROW_MIN_FILLFACTOR 2 /* grow only when has_room() expects it */
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

/* Room for either end of a bracket. */
typedef union BracketEnd
{
	int32 header;
	char bytes[VARHDRSZ + MAX_BRACKET + sizeof(last_character)];
} BracketEnd;

bool
runsort_toast_has_heads(const RunsortKeyDef *def)
{
	if (def->type == TEXTOID)
		return def->opfamily == TEXT_BTREE_FAM_OID ||
			   def->opfamily == TEXT_PATTERN_BTREE_FAM_OID;
	return def->type == BYTEAOID && def->opfamily == BYTEA_BTREE_FAM_OID;
}

static inline struct varlena *
varlena_of(Datum value)
{
	return (struct varlena *) DatumGetPointer(value);
}

static void
start_copying(RunsortToast *toast)
{
	int64 limit = toast->options->memory_kb * INT64CONST(1024);
	Size chunk;

	/* Memory comes by the block, and fetching takes some too. */
	limit -= INT64CONST(2) * ALLOCSET_DEFAULT_INITSIZE;
	toast->memory = Max(limit - toast->memory_held, 0);
	chunk = Max(toast->memory / 4 / toast->rows, MIN_HEAD_CHUNK);
	toast->head_size =
		pg_prevpower2_size_t(Min(chunk, MAX_HEAD_CHUNK)) - VARHDRSZ;
	toast->brackets_left = FIRST_BRACKETS;
	memset(toast->recent, 0, sizeof(toast->recent));

	/*
	 * Small blocks, so that a large copy gets its own and is not rounded up.
	 * With a standard first size we could be given a recycled context, which
	 * rounds as its last owner's blocks allowed.
	 */
	toast->context = AllocSetContextCreate(toast->parent, "pg_runsort toast", 0,
										   (Size) 2 * ALLOCSET_SMALL_INITSIZE,
										   (Size) ALLOCSET_SMALL_MAXSIZE);
	toast->copies = copies_create(toast->context, 16, NULL);
}

/* Like a comparator's own copies, the recent values are beyond the limit. */
void
runsort_toast_drop_copies(RunsortToast *toast)
{
	int64 used = (int64) toast->context->mem_allocated;

	for (Size i = 0; i < lengthof(toast->recent); i++)
	{
		if (toast->recent[i].whole != NULL)
			used -= (int64) GetMemoryChunkSpace(toast->recent[i].whole);
	}
	toast->stats->peak_memory =
		Max(toast->stats->peak_memory, toast->memory_held + used);
	MemoryContextDelete(toast->context);
	toast->context = NULL;
}

/* Is there room for one more copy, of this size? */
static bool
has_room(const RunsortToast *toast, Size size)
{
	if (toast->copies->members + 1 >= toast->copies->grow_threshold)
		size += 2 * toast->copies->size * sizeof(Copy);
	return toast->context->mem_allocated + size <= toast->memory;
}

/* What to set aside for heads, before a value of this size is kept whole. */
static Size
room_for_heads(const RunsortToast *toast, Size size)
{
	/* A chunk has a header, and the table is sparse and is copied to grow. */
	Size each = toast->head_size + 4 * sizeof(Copy);
	Size most = toast->memory - toast->memory / 8;

	/* If all are like it, to keep a few would only fill the cache. */
	if (size > HOPELESS_SIZE * (toast->memory / toast->rows))
		return most;
	return Min(toast->rows * each, most);
}

static struct varlena *
fetch(RunsortToast *toast, Datum value)
{
	MemoryContext caller_context = MemoryContextSwitchTo(toast->context);
	struct varlena *whole = detoast_attr(varlena_of(value));

	MemoryContextSwitchTo(caller_context);
	return whole;
}

/* A whole value, which lasts until two others have been asked for. */
static struct varlena *
fetch_briefly(RunsortToast *toast, Datum value)
{
	RunsortFetched *recent = toast->recent;
	RunsortFetched other = recent[1];

	if (recent[0].stored == value)
		return recent[0].whole;
	if (other.stored != value && other.whole != NULL)
		pfree(other.whole);
	recent[1] = recent[0];
	recent[0] = other.stored == value ?
					other :
					(RunsortFetched) {value, fetch(toast, value)};
	return recent[0].whole;
}

static inline int
compare(RunsortKey *key, Datum a, Datum b)
{
	return key->ssup.comparator(a, b, &key->ssup);
}

/* How much of a string to keep, within a limit and in whole characters. */
static Size
clip(const RunsortKey *key, const struct varlena *string, Size limit)
{
	const char *data = VARDATA_ANY(string);
	Size length = VARSIZE_ANY_EXHDR(string);

	if (length <= limit || runsort_key_is_exact(key) ||
		!OidIsValid(key->ssup.ssup_collation))
		return Min(length, limit);
	if (GetDatabaseEncoding() != PG_UTF8)
		return pg_mbcliplen(data, (int) length, (int) limit);
	while (limit > 0 && (data[limit] & 0xC0) == 0x80)
		limit--;
	return limit;
}

static Datum
bracket_end(const Copy *copy, bool upper, BracketEnd *end)
{
	Size suffix = upper ? strlen(last_character) : 0;

	SET_VARSIZE(end, VARHDRSZ + copy->bracket + suffix);
	memcpy(VARDATA(end), VARDATA(copy->head), copy->bracket);
	memcpy(VARDATA(end) + copy->bracket, last_character, suffix);
	return PointerGetDatum(end);
}

/* Give a copy a bracket, if the comparator agrees with it. */
static void
try_bracket(RunsortToast *toast, RunsortKey *key, Copy *copy, Datum whole)
{
	BracketEnd end;

	if (GetDatabaseEncoding() != PG_UTF8 || toast->brackets_left == 0)
		return;

	copy->bracket = clip(key, copy->head, MAX_BRACKET);
	if (compare(key, whole, bracket_end(copy, true, &end)) < 0 &&
		compare(key, bracket_end(copy, false, &end), whole) <= 0)
		toast->brackets_left = Min(toast->brackets_left + 1, FIRST_BRACKETS);
	else
	{
		toast->brackets_left--;
		copy->bracket = 0;
	}
}

static struct varlena *
cut_head(RunsortToast *toast, const RunsortKey *key,
		 const struct varlena *whole)
{
	Size length = clip(key, whole, toast->head_size);
	struct varlena *head =
		MemoryContextAlloc(toast->context, VARHDRSZ + length);

	SET_VARSIZE(head, VARHDRSZ + length);
	memcpy(VARDATA(head), VARDATA_ANY(whole), length);
	return head;
}

/* What we have of a toasted value, having now fetched it if there is room. */
static Copy
find_copy(RunsortToast *toast, RunsortKey *key, bool has_heads, Datum value)
{
	Copy copy = {.stored = value, .key = key};
	Copy *slot;
	Size size;
	bool found;

	if (toast->context == NULL)
		start_copying(toast);
	slot = copies_lookup(toast->copies, value);
	if (slot != NULL)
		return slot->key == key ? *slot : (Copy) {value, slot->whole};

	size = toast_raw_datum_size(value);
	if (has_room(toast, size + (has_heads ? room_for_heads(toast, size) : 0)))
		copy.whole = fetch(toast, value);
	else if (!has_heads || !has_room(toast, toast->head_size))
		return copy;

	if (has_heads && !runsort_key_is_exact(key))
	{
		struct varlena *whole =
			copy.whole != NULL ? copy.whole : fetch_briefly(toast, value);

		copy.head = cut_head(toast, key, whole);
		if (copy.whole == NULL && OidIsValid(key->ssup.ssup_collation))
			try_bracket(toast, key, &copy, PointerGetDatum(whole));
	}
	else if (copy.whole == NULL)
	{
		struct varlena *slice =
			detoast_attr_slice(varlena_of(value), 0, (int32) toast->head_size);

		copy.head = cut_head(toast, key, slice);
		pfree(slice);
	}

	slot = copies_insert(toast->copies, value, &found);
	copy.status = slot->status;
	return *slot = copy;
}

Datum
runsort_toast_stand_in(RunsortToast *toast, RunsortKey *key, bool has_heads,
					   Datum value, Size offset)
{
	Copy copy = find_copy(toast, key, has_heads, value);

	/* A guess goes by heads alone, so as to read all strings equally far. */
	if (copy.head != NULL && (!runsort_key_is_exact(key) ||
							  offset + CODEC_REACH <= toast->head_size))
		return PointerGetDatum(copy.head);
	return copy.whole != NULL ? PointerGetDatum(copy.whole) : value;
}

/* A value that is known to be no greater, or no less, than the copy's. */
static inline Datum
bound_of(const Copy *copy, bool upper, BracketEnd *end)
{
	return copy->whole != NULL ? PointerGetDatum(copy->whole) :
								 bracket_end(copy, upper, end);
}

static inline bool
is_clearly_less(RunsortKey *key, const Copy *a, const Copy *b)
{
	BracketEnd ends[2];

	return compare(key, bound_of(a, true, &ends[0]),
				   bound_of(b, false, &ends[1])) < 0;
}

int
runsort_toast_compare(RunsortToast *toast, RunsortKey *key, bool has_heads,
					  Datum a, Datum b)
{
	Copy pair[2] = {{.stored = a}, {.stored = b}};

	if (toast->rows == 0)
		return compare(key, a, b);

	for (Copy *copy = pair; copy < pair + 2; copy++)
	{
		if (runsort_is_toasted(varlena_of(copy->stored)))
			*copy = find_copy(toast, key, has_heads, copy->stored);
		else
			copy->whole = varlena_of(copy->stored);
	}

	if ((pair[0].whole != NULL || pair[0].bracket > 0) &&
		(pair[1].whole != NULL || pair[1].bracket > 0) &&
		(pair[0].whole == NULL || pair[1].whole == NULL))
	{
		if (is_clearly_less(key, &pair[0], &pair[1]))
			return -1;
		if (is_clearly_less(key, &pair[1], &pair[0]))
			return 1;
	}

	/* Ask first for one that we have, lest the other push it out. */
	if (pair[1].whole == NULL && toast->recent[1].stored == b)
		(void) fetch_briefly(toast, b);
	for (Copy *copy = pair; copy < pair + 2; copy++)
	{
		if (copy->whole == NULL)
			copy->whole = fetch_briefly(toast, copy->stored);
	}
	return compare(key, PointerGetDatum(pair[0].whole),
				   PointerGetDatum(pair[1].whole));
}
