/*
 * sieve.c
 *	  For a sort with a quota: knowing new rows' groups by their hashes.
 *
 * At first the table holds a census, a sample of the rows, whose repeats tell
 * how many groups there are.  Once the rows have been trimmed to the quota, it
 * holds the cutoff of each group that is full.  A new row that does not beat
 * its group's cutoff is never copied.
 *
 * The hash is of the keys' bytes, so it needs nothing of their types.  A row
 * that is equal to its group but spelt otherwise gets through, as do those of
 * groups that found no room.  The next trim drops them.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "engine/batch/sieve.h"

typedef struct Sighting
{
	uint32 hash;
	uint32 detail; /* a cutoff's offset in units, or the number of samples */
	char status;
} Sighting;

#define SH_PREFIX sightings
#define SH_ELEMENT_TYPE Sighting
#define SH_KEY_TYPE uint32
#define SH_KEY hash
#define SH_HASH_KEY(table, key) (key)
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_GROW_MIN_FILLFACTOR 2 /* grow only when enter() allows it */
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

#define FIRST_SAMPLES 200

/* In a sparse table the first slot tried is mostly the last. */
#define SLOTS_PER_CUTOFF 4

void
runsort_sieve_begin(RunsortSieve *sieve, RunsortQuota quota, Size memory)
{
	Assert(sieve->table == NULL && !sieve->has_cutoffs);
	sieve->quota = quota;
	sieve->memory = memory;
}

void
runsort_sieve_clear(RunsortSieve *sieve)
{
	if (sieve->table != NULL)
		sightings_destroy(sieve->table);
	sieve->table = NULL;
	sieve->has_cutoffs = false;
	sieve->seen_once = 0;
	sieve->seen_again = 0;
}

static pg_attribute_always_inline uint64
hash_datum(const RunsortColumn *column, NullableDatum datum)
{
	const unsigned char *data = (unsigned char *) DatumGetPointer(datum.value);

	if (datum.isnull)
		return 1;
	if (column->by_value)
		return (int64) ((uint64) datum.value << column->spare_bits) >>
			   column->spare_bits;
	if (column->length == -1 && !runsort_toast_is_toasted(column, datum.value))
		return hash_bytes((unsigned char *) VARDATA_ANY(data),
						  (int) VARSIZE_ANY_EXHDR(data));
	return hash_bytes(data, (int) (runsort_column_end(column, (char *) data) -
								   (char *) data));
}

static inline uint64
mix(uint64 hash, uint64 more)
{
	hash = (hash ^ more) * UINT64CONST(0x9E3779B97F4A7C15);
	return (hash ^ hash >> 29) * UINT64CONST(0xBF58476D1CE4E5B9);
}

static pg_attribute_always_inline uint32
hash_new_row(const RunsortOrder *order, int nkeys, RunsortNewRow row)
{
	uint64 hash = 0;

	for (int i = 0; i < nkeys; i++)
	{
		const RunsortColumn *column = order->keys[i].column;

		hash = mix(hash, hash_datum(column, runsort_new_row_datum(
												&order->layout, column, row)));
	}
	return hash >> 32;
}

/* An entry for a hash, or NULL if it is new and there is no room. */
static Sighting *
enter(RunsortSieve *sieve, uint32 hash, bool *found)
{
	sightings_hash *table = sieve->table;

	/* Growing takes the old slots, and twice as many new. */
	if (table->members < table->size / 4 * 3 ||
		3 * table->size * sizeof(Sighting) <= sieve->memory)
		return sightings_insert(table, hash, found);
	*found = true;
	return sightings_lookup(table, hash);
}

static void
create_table(RunsortSieve *sieve, Size wanted_slots)
{
	Size slots = pg_prevpower2_size_t(sieve->memory / sizeof(Sighting));

	/* It adds room to what it is asked for, and rounds up. */
	slots = Min(slots, pg_nextpower2_size_t(wanted_slots));
	sieve->table = sightings_create(sieve->context, slots / 4 * 3, NULL);
}

void
runsort_sieve_sample(RunsortSieve *sieve, const RunsortNewRow *row)
{
	Sighting *sighting;
	bool found;

	Assert(!sieve->has_cutoffs);
	if (sieve->table == NULL)
		create_table(sieve, FIRST_SAMPLES);
	sighting =
		enter(sieve, hash_new_row(sieve->order, sieve->quota.group_keys, *row),
			  &found);
	if (!found)
	{
		sighting->detail = 1;
		sieve->seen_once++;
	}
	else if (sighting != NULL && sighting->detail++ == 1)
	{
		sieve->seen_once--;
		sieve->seen_again++;
	}
}

/*
 * Chao's estimate of the species that a sample missed, but with all repeated
 * groups for those seen twice.  One very common value cannot mislead it.
 */
double
runsort_sieve_estimate_groups(const RunsortSieve *sieve)
{
	double once = (double) sieve->seen_once;
	double again = (double) sieve->seen_again;

	return once + again + once * (once - 1) / (2 * (again + 1));
}

void
runsort_sieve_expect_cutoffs(RunsortSieve *sieve, Size groups)
{
	runsort_sieve_clear(sieve);
	create_table(sieve, (groups + 1) * SLOTS_PER_CUTOFF);
	sieve->has_cutoffs = true;
}

void
runsort_sieve_add_cutoff(RunsortSieve *sieve, const char *base, Size offset)
{
	RunsortOrder *order = sieve->order;
	Size units = offset / order->layout.unit;
	uint64 hash = 0;
	Sighting *sighting;
	bool found;

	if (units > PG_UINT32_MAX)
		return;
	for (int i = 0; i < sieve->quota.group_keys; i++)
		hash = mix(hash, hash_datum(order->keys[i].column,
									runsort_order_datum(order, &order->keys[i],
														base + offset)));
	sighting = enter(sieve, hash >> 32, &found);
	if (!found)
		sighting->detail = units;
}

/* Is a row of the cutoff's group past the quota? */
static pg_noinline bool
loses_to(RunsortSieve *sieve, const char *cutoff, const RunsortNewRow *row)
{
	RunsortOrder *order = sieve->order;
	bool ranking = sieve->quota.counting != RUNSORT_ROW_NUMBER;
	int end = ranking ? sieve->quota.peer_keys : order->nkeys;
	MemoryContext caller_context = MemoryContextSwitchTo(order->call_context);
	int result = 0;

	for (int i = sieve->quota.group_keys; result == 0 && i < end; i++)
	{
		RunsortOrderKey *key = &order->keys[i];

		result = runsort_order_compare_datums(
			order, key, runsort_order_datum(order, key, cutoff),
			runsort_new_row_datum(&order->layout, key->column, *row));
	}
	MemoryContextSwitchTo(caller_context);
	return ranking ? result < 0 : result <= 0;
}

static pg_attribute_always_inline bool
rejects(RunsortSieve *sieve, int nkeys, const char *cutoff, RunsortNewRow row)
{
	RunsortOrder *order = sieve->order;

	for (int i = 0; i < nkeys; i++)
	{
		RunsortOrderKey *key = &order->keys[i];
		NullableDatum a = runsort_order_datum(order, key, cutoff);
		NullableDatum b =
			runsort_new_row_datum(&order->layout, key->column, row);

		if (unlikely(a.isnull || b.isnull) ?
				a.isnull != b.isnull :
				!runsort_equality_is_plain(key->equality, a.value, b.value))
			return false;
	}
	if (nkeys == order->nkeys)
		return sieve->quota.counting == RUNSORT_ROW_NUMBER;
	return loses_to(sieve, cutoff, &row);
}

/* In three loops, so that no row waits for the cache misses of another. */
static pg_attribute_always_inline int
filter(RunsortSieve *sieve, int nkeys, const char *base, RunsortNewRow *rows,
	   int count)
{
	sightings_hash *table = sieve->table;
	Size unit = sieve->order->layout.unit;
	uint32 hashes[RUNSORT_SIEVE_ROWS];
	const char *cutoffs[RUNSORT_SIEVE_ROWS];
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		hashes[i] = hash_new_row(sieve->order, nkeys, rows[i]);
		__builtin_prefetch(&table->data[hashes[i] & table->sizemask]);
	}
	for (int i = 0; i < count; i++)
	{
		Sighting *sighting = sightings_lookup(table, hashes[i]);

		cutoffs[i] = sighting != NULL ? base + sighting->detail * unit : NULL;
		if (sighting == NULL)
			continue;
		__builtin_prefetch(cutoffs[i]);
		if (sieve->order->layout.variable)
			__builtin_prefetch(cutoffs[i] + RUNSORT_CACHE_LINE - 1);
	}
	for (int i = 0; i < count; i++)
	{
		if (cutoffs[i] == NULL || !rejects(sieve, nkeys, cutoffs[i], rows[i]))
			rows[kept++] = rows[i];
	}
	return kept;
}

int
runsort_sieve_filter(RunsortSieve *sieve, const char *base, RunsortNewRow *rows,
					 int count)
{
	Assert(sieve->has_cutoffs && count <= RUNSORT_SIEVE_ROWS);
	if (sieve->quota.group_keys == 1)
		return filter(sieve, 1, base, rows, count);
	return filter(sieve, sieve->quota.group_keys, base, rows, count);
}
