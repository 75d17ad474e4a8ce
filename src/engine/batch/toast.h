/*
 * toast.h
 *	  Fetching each toasted key of a batch once.
 */
#ifndef RUNSORT_BATCH_TOAST_H
#define RUNSORT_BATCH_TOAST_H

#include "engine/options.h"
#include "engine/row/column.h"
#include "key/bytes.h"

/* A value as it lies in a row, and a detoasted copy. */
typedef struct RunsortFetched
{
	Datum stored;
	struct varlena *whole;
} RunsortFetched;

/* Set the first three fields and zero the rest. */
typedef struct RunsortToast
{
	MemoryContext parent;
	const RunsortOptions *options;
	RunsortStats *stats;

	/* Of the batch being sorted, if there is one. */
	Size rows; /* or else 0 */
	int64 memory_held;

	MemoryContext context; /* NULL until the batch has a toasted key */
	struct copies_hash *copies;
	Size memory;			  /* that the copies may take */
	Size head_size;			  /* the most bytes of a value that its head has */
	int brackets_left;		  /* how many more may fail before we stop trying */
	RunsortFetched recent[2]; /* that there was no room for; newest first */
} RunsortToast;

extern void runsort_toast_drop_copies(RunsortToast *toast);

/* Can a value of this key be cut short, to leave a head of the same type? */
extern bool runsort_toast_has_heads(const RunsortKeyDef *def);

/* Between these calls no row may move, as values are known by address. */
static inline void
runsort_toast_begin(RunsortToast *toast, Size rows, int64 memory_held)
{
	Assert(toast->context == NULL);
	toast->rows = rows;
	toast->memory_held = memory_held;
}

static inline void
runsort_toast_end(RunsortToast *toast)
{
	if (unlikely(toast->context != NULL))
		runsort_toast_drop_copies(toast);
	toast->rows = 0;
}

static inline bool
runsort_toast_is_toasted(const RunsortColumn *column, Datum value)
{
	return column->length == -1 &&
		   runsort_is_toasted((struct varlena *) DatumGetPointer(value));
}

/* What to show a codec, which will read near "offset", for a toasted value. */
extern Datum runsort_toast_stand_in(RunsortToast *toast, RunsortKey *key,
									bool has_heads, Datum value, Size offset);

/* The comparator's answer, for two values of which one or both are toasted. */
extern int runsort_toast_compare(RunsortToast *toast, RunsortKey *key,
								 bool has_heads, Datum a, Datum b);

#endif /* RUNSORT_BATCH_TOAST_H */
