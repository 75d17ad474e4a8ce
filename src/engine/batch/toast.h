/*
 * toast.h
 *	  Fetching each toasted key of a batch once.
 */
#ifndef RUNSORT_BATCH_TOAST_H
#define RUNSORT_BATCH_TOAST_H

#include "engine/row/column.h"
#include "key/bytes.h"

/* A value as it lies in a row, and a detoasted copy. */
typedef struct RunsortFetched
{
	Datum stored;
	struct varlena *whole;
} RunsortFetched;

/* Set "parent" and zero the rest. */
typedef struct RunsortToast
{
	MemoryContext parent;
	MemoryContext context; /* NULL until the batch has a toasted key */
	struct copies_hash *copies;
	bool in_batch;
	Size memory;			  /* that the copies may take */
	Size rows;				  /* of the batch */
	Size head_size;			  /* the most bytes of a value that its head has */
	int brackets_left;		  /* how many more may fail than have been proved */
	RunsortFetched recent[2]; /* that there was no room for; newest first */
} RunsortToast;

/* Can a value of this key be cut short, to leave a head of the same type? */
extern bool runsort_toast_has_heads(const RunsortKeyDef *def);

/* Between these calls no row may move, as values are known by address. */
static inline void
runsort_toast_begin(RunsortToast *toast, Size rows, Size memory)
{
	Assert(toast->context == NULL);
	toast->in_batch = true;
	toast->rows = rows;
	toast->memory = memory;
}

static inline void
runsort_toast_end(RunsortToast *toast)
{
	if (unlikely(toast->context != NULL))
		MemoryContextDelete(toast->context);
	toast->context = NULL;
	toast->in_batch = false;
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
